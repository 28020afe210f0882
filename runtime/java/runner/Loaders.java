package branchmark.runner;

import branchmark.shared.Channel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Gives each run a class loader that no other run has had. Loading a project takes a quarter of a short run, so the wait
 * for the next request is used to load the classes that it will probably need. None of their code runs.
 */
final class Loaders {
    private final Framework framework;
    /** The last run's loader, classpath and replaced classes. */
    private ProjectLoader used;
    private List<String> classpath = List.of();
    private Set<String> replaced = Set.of();
    /** Whether the run before the last had the same classpath and replaced classes, and what that run loaded. */
    private boolean repeats;
    private Set<String> loadedBefore = Set.of();
    private ProjectLoader spare;

    Loaders(Framework framework) {
        this.framework = framework;
    }

    /** `nowReplaced` has the internal names of the classes that the run brings along. */
    ProjectLoader take(List<String> nowClasspath, Set<String> nowReplaced) throws IOException {
        repeats = nowClasspath.equals(classpath) && nowReplaced.equals(replaced);
        classpath = nowClasspath;
        replaced = nowReplaced;
        ProjectLoader earlier = used;
        used = repeats && spare != null ? spare : framework.loaderFor(classpath);
        if (spare != null && spare != used) {
            spare.close();
        }
        spare = null;
        if (earlier != null) {
            loadedBefore = earlier.loaded();
            earlier.close();
        }
        return used;
    }

    /** Loads what both of the last two runs did, until a request arrives. */
    void prepareNext(Channel channel) throws IOException {
        if (!repeats) {
            return;
        }
        List<String> likely = new ArrayList<>(used.loaded());
        likely.retainAll(loadedBefore);
        spare = framework.loaderFor(classpath);
        for (int i = 0; i < likely.size() && !channel.hasRequest(); i++) {
            spare.loadAhead(likely.get(i), replaced);
        }
    }
}
