#!/usr/bin/python3 -IS
"""Stands for `java` in a test's sandbox, so that each JVM which a test starts is set up for a blind run.

It connects to `java_relay.py`, and leaves the connection to `Agent.java`, which the JVM runs before any other code.
"""

import _socket
import os
import re
import sys

# As in `family.py`.
ADDRESS = "\0branchmark"
LAUNCHER = "/jdk/bin/java"
JAVA = "/launcher/bin/java"
AGENT = "/runtime/classes/agent.jar"
OPTION_VARIABLES = [b"JAVA_TOOL_OPTIONS", b"JDK_JAVA_OPTIONS", b"_JAVA_OPTIONS"]
# Each would run a test's code before the agent, or show the code of a loaded class.
REVEALING = re.compile(
    r"-(javaagent|agentlib|agentpath|Xrun|Xbootclasspath|-patch-module|-upgrade-module-path)"
    r"|-Djava\.(system\.class\.loader|security\.manager=(?!allow|disallow))"
    r"|-XX:\+?(Archive|AOT|Dump|Flags|VMOptionsFile|CompileCommand|UnlockDiagnostic)"
)


def could_reveal(argument: str) -> bool:
    if argument.startswith("@") and os.path.isfile(argument[1:]):
        with open(argument[1:], errors="replace") as file:
            argument = file.read()
    return REVEALING.search(re.sub("[\"'\\\\]", "", argument)) is not None


def agent_options(options: list[str]) -> list[str]:
    connection = _socket.socket(_socket.AF_UNIX)
    # The runner looks at this process before it answers, and must still find the launcher there.
    if connection.connect_ex(ADDRESS) != 0 or not connection.recv(1, _socket.MSG_PEEK):
        return []
    if not any(map(could_reveal, options)):
        descriptor = connection.detach()
        os.set_inheritable(descriptor, True)
        return [f"-Xbootclasspath/a:{AGENT}", f"-javaagent:{AGENT}={descriptor}"]
    # Such a JVM gets the files as they are. Nothing shows what it runs, so it is taken to run the buggy code.
    settings = b"".join(iter(lambda: connection.recv(1 << 20), b""))
    with open(re.findall(rb"/proc/\d+/fd/\d+", settings)[-1], "w") as journal:
        journal.write("entered 0\n")
    return []


# The runner knows a launcher by this path.
if sys.argv[0] != LAUNCHER:
    os.execv(LAUNCHER, sys.argv)

# Python may have added a locale to `os.environ`.
with open("/proc/self/environ", "rb") as file:
    variables = dict(entry.split(b"=", 1) for entry in file.read().split(b"\0") if b"=" in entry[1:])
variables.setdefault(b"LD_LIBRARY_PATH", b"/jdk/native")
# A test may pass on the options of its own JVM.
arguments = [argument for argument in sys.argv[1:] if not re.match(f"-[\\w/:]+[:=]{AGENT}", argument)]
hidden = [os.fsdecode(word) for name in OPTION_VARIABLES for word in variables.get(name, b"").split()]
os.execve(JAVA, [LAUNCHER, *agent_options(arguments + hidden), *arguments], variables)
