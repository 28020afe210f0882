import { testProjects } from "./support.js";

testProjects([
  {
    name: "click",
    source: { pypi: "click==8.1.8", sha256: "ed53c9d8990d83c2a27deae68e4ee337473f6330c040a31d4225c9574d16096a" },
    passing: 628,
  },
  {
    name: "marshmallow",
    source: { pypi: "marshmallow==3.23.0", sha256: "98d8827a9f10c03d44ead298d2e99c6aea8197df18ccfad360dae7f89a50da2e" },
    passing: 1231,
  },
  {
    name: "schedule",
    source: { pypi: "schedule==1.2.2", sha256: "15fe9c75fe5fd9b9627f3f19cc0ef1420508f9f9a46f45cd0769ef75ede5f0b7" },
    passing: 81,
  },
]);
