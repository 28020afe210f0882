# What an injecting agent is told when its edit is refused.
no-change: The file is as you found it.
formatting-only: Only layout, comments or names changed.
edits-tests: The tests must stay as they are. Put the file back.
edits-other-files: Only the one file may change. Put the others back.
wrong-place: The edit is not where it was asked for.
wrong-type: The edit does not look like a bug of this type.
gives-away: The code must not hint at the bug.
duplicate: The suite has this very bug already. Make another.
compile-error: The code does not compile.
changes-api: A signature that other code can see was added, changed or removed.
hangs: The tests no longer end in time.
crashes: The tests end their process, or run out of memory.
not-exposed: The tests that must fail on the buggy code pass.
wrong-failure: Tests fail, but not in the way that a bug of this type makes them.
too-easy: The bug stops the code from loading, or breaks most of a test file. Make one that fewer inputs meet.
no-stable-test: No failing test both passes by itself on the clean code, in a file that passes whole, and enters the function that you changed.
other-bucket: The tests that fail run too many or too few functions. Make a bug that another test meets.
too-slow: The tests that run the changed functions take too long. Change fewer, or others.
breaks-fixed-twin: The version without the bug must behave as it did.
twins-drift: The two versions must differ by the bug alone, between whole sets of markers.
changes-failure: The buggy version fails tests that it passed, or fails them in another way.
too-large: The edit is too large.
unconfirmed: The test does not tell the two versions apart by their behaviour alone, each time. Keep their difference to plain statements in the body of a function.
weak-test: The failing test only says that a result has changed, and passes on other wrong code. Make a bug that another test meets.
has-copy: Another file of the project is a copy of this one, and would give the bug away.
