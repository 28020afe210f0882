import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Lists the tests of JUnit 4 and 3, without initialising any class. It knows JUnit's types by name, since old versions
 * lack some. `build/discovery.ts` describes the files.
 */
public final class JUnit4Tests {
    private final List<Class<?>> included;
    private final List<Class<?>> excluded;

    private JUnit4Tests(Path folder) throws IOException, ReflectiveOperationException {
        included = categoriesIn(folder.resolve("includeCategories"));
        excluded = categoriesIn(folder.resolve("excludeCategories"));
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Path folder = Path.of(args[0]);
        JUnit4Tests finder = new JUnit4Tests(folder);
        List<String> lines = new ArrayList<>();
        for (String name : Files.readAllLines(folder.resolve("classes"))) {
            try {
                finder.testsOf(load(name)).forEach((method, isSelected) ->
                        lines.add(String.join("\t", name, name + "#" + method, isSelected.toString())));
            } catch (ClassNotFoundException | LinkageError error) {
                // A class with a test's name counts as one, so that its error is shown when it is run.
                if (name.matches(".*Tests?")) {
                    lines.add(String.join("\t", name, name + "#", "true"));
                }
            }
        }
        Files.write(folder.resolve("tests"), lines);
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    }

    private static List<Class<?>> categoriesIn(Path file) throws IOException, ClassNotFoundException {
        List<Class<?>> categories = new ArrayList<>();
        for (String name : Files.readAllLines(file)) {
            categories.add(load(name));
        }
        return categories;
    }

    /** Each test method's name, and whether the categories select it. A class whose runner finds the tests has one, "". */
    private Map<String, Boolean> testsOf(Class<?> type) throws ReflectiveOperationException {
        Map<String, Boolean> tests = new LinkedHashMap<>();
        if (Modifier.isAbstract(type.getModifiers())) {
            return tests;
        }
        boolean isTestCase = false;
        for (Class<?> above = type; above != null; above = above.getSuperclass()) {
            isTestCase |= above.getName().equals("junit.framework.TestCase");
        }
        for (Method method : type.getMethods()) {
            if (annotation(method, "org.junit.Test") != null || isTestCase && method.getName().startsWith("test")) {
                tests.put(method.getName(), isSelected(type, method));
            }
        }
        if (tests.isEmpty() && (isTestCase || annotation(type, "org.junit.runner.RunWith") != null)) {
            tests.put("", isSelected(type));
        }
        return tests;
    }

    private boolean isSelected(AnnotatedElement... elements) throws ReflectiveOperationException {
        List<Class<?>> own = new ArrayList<>();
        for (AnnotatedElement element : elements) {
            Annotation category = annotation(element, "org.junit.experimental.categories.Category");
            if (category != null) {
                own.addAll(List.of((Class<?>[]) category.annotationType().getMethod("value").invoke(category)));
            }
        }
        return (included.isEmpty() || coversAny(included, own)) && !coversAny(excluded, own);
    }

    private static boolean coversAny(List<Class<?>> categories, List<Class<?>> own) {
        return categories.stream().anyMatch(category -> own.stream().anyMatch(category::isAssignableFrom));
    }

    private static Annotation annotation(AnnotatedElement element, String name) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getName().equals(name)) {
                return annotation;
            }
        }
        return null;
    }
}
