name: toolz
language: python
description: toolz has functions for iterators, dictionaries and the composition of functions.
domain: utilities
source: { pypi: toolz==1.0.0, sha256: 2c86e3d9a04798ac556793bced838816296a2f085017664e4995cb40a1047a02 }
production: [toolz, tlz]
tests: [toolz/tests]
dependencies: [pytest==8.3.5, iniconfig==2.1.0, packaging==25.0, pluggy==1.6.0]
readSettings: false
