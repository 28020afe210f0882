import { basename } from "node:path";

const TEST_NAME = /^tests?(_.*)?\.py$|_test\.py$/;

export const isCode = (path: string): boolean => path.endsWith(".py");

export const hasTestName = (path: string): boolean => TEST_NAME.test(basename(path));
