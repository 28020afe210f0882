name: cachetools
language: python
description: cachetools has bounded caches with several policies for eviction, and decorators that use them.
domain: collections
source: { pypi: cachetools==5.5.2, sha256: 1a661caa9175d26759571b2e19580f9d6393969e5dfca11fdb1f947a23e640d4 }
production: [src]
tests: [tests]
dependencies: [pytest==8.3.5, iniconfig==2.1.0, packaging==25.0, pluggy==1.6.0]
readSettings: false
