"""newest_version.py REQUIREMENT VERSION... prints the version that pip would prefer, or nothing if none will do."""

import contextlib
import sys

from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.version import InvalidVersion, Version

texts = {}
for text in sys.argv[2:]:
    with contextlib.suppress(InvalidVersion):
        texts[Version(text)] = text
newest = max(Requirement(sys.argv[1]).specifier.filter(texts), default=None)
print(texts.get(newest, ""))
