name: boltons
language: python
description: boltons has data structures and utilities that go with Python's standard library.
domain: utilities
source: { pypi: boltons==25.0.0, sha256: e110fbdc30b7b9868cb604e3f71d4722dd8f4dcb4a5ddd06028ba8f1ab0b5ace }
production: [boltons]
tests: [tests]
# These race threads against the clock.
excludeTests: [test_socketutils.py]
dependencies: [pytest==8.3.5, iniconfig==2.1.0, packaging==25.0, pluggy==1.6.0]
readSettings: false
