import { describeFaults } from "./faults.js";

describeFaults(["reach script", "crash in C"], {
  damages: [["files removed", "long-lived process"]],
  kills: [
    [1, 1],
    [3, 1],
    [3, 2],
    [4, 2],
  ],
});
