import { basename } from "node:path";

/** Declaration files hold no code that runs. */
const CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const TEST_NAME = /(^|[._-])(test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]sx?$/;

export const JAVASCRIPT_FILE = /\.[cm]?jsx?$/;
export const TYPESCRIPT_FILE = /\.[cm]?tsx?$/;

export const isCode = (path: string): boolean => CODE.test(path);

export const hasTestName = (path: string): boolean => TEST_NAME.test(basename(path));
