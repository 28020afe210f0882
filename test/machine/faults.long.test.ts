import { CASE_NAMES } from "./cases.js";
import { describeFaults } from "./faults.js";

describeFaults(CASE_NAMES, {
  damages: [
    ["files removed", "new process"],
    ["files overwritten", "long-lived process"],
    ["all removed", "long-lived process"],
  ],
  kills: [1, 2, 3, 4, 5].flatMap((depth) => [1, 4].map((nth) => [depth, nth])),
});
