import { CASE_NAMES } from "./cases.js";
import { DAMAGE, describeFaults } from "./faults.js";

describeFaults(CASE_NAMES, {
  damages: Object.keys(DAMAGE),
  places: ["long-lived process", "new process"],
  kills: [1, 2, 3, 4, 5].flatMap((depth) => [1, 2, 3, 5].map((nth) => [depth, nth])),
});
