import { describeRealPrograms } from "../support/real-program.js";

describeRealPrograms(["cjson"], "5s");
