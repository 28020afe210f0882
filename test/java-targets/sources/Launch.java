package demo;

import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the named test classes on whatever engines the classpath has. */
public class Launch {
  public static void main(String[] arguments) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    for (String name : arguments) request.selectors(DiscoverySelectors.selectClass(name));
    LauncherFactory.create().execute(request.build(), listener);
    System.out.println(listener.getSummary().getTestsSucceededCount() + " passed");
  }
}
