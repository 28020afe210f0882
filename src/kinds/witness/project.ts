import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Project } from "../../execution/project.js";
import { witnessOf } from "../../languages/registry.js";

export const projectOf = (context: Context, target: Target): Promise<Project> => witnessOf(target).project(context);
