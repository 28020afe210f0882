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
  {
    name: "attrs",
    source: { pypi: "attrs==26.1.0", sha256: "d03ceb89cb322a8fd706d4fb91940737b6642aa36998fe130a9bc96c985eff32" },
    passing: 1376,
  },
  {
    name: "humanize",
    source: { pypi: "humanize==4.17.0", sha256: "1d6a36c453dbfbb3f0b34601d2e0b4ce5d48d780305cd45714843f0068fde6ac" },
    passing: 908,
  },
  {
    name: "tomlkit",
    source: { pypi: "tomlkit==0.15.3", sha256: "b3c3020ec1a4bd469d12e31fb4da938e7f6ba758cdbec3fd9047db63120eaf81" },
    passing: 1482,
  },
  {
    name: "arrow",
    source: { pypi: "arrow==1.4.0", sha256: "ed0cc050e98001b8779e84d461b0098c4ac597e88704a655582b21d116e526d7" },
    passing: 1865,
  },
  {
    name: "pydantic-settings",
    source: {
      pypi: "pydantic-settings==2.16.4",
      sha256: "673acf91cd87e608bdebb9fe45796ba643714357299f9484642d5601b145b508",
    },
    passing: 1412,
  },
]);
