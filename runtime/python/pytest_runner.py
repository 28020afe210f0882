"""Runs tests with pytest. Its first argument is the project's settings as JSON, and the rest are pytest's own.

Python compiles a script at each start, so the work is in modules, which have bytecode.
"""

import gc

# Nearly all that is made before the first fork stays, so collecting would be time lost.
gc.disable()
# A process that `multiprocessing` spawns would run the main module's file again.
del __file__
cache = __import__("import_cache").stored()
cache.start()
__import__("pytest_server").main(cache.stop)
