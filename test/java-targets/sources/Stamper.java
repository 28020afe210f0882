package stamp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;

/** Writes a class `NameStamp` for each deprecated class `Name`. */
@SupportedAnnotationTypes("java.lang.Deprecated")
public class Stamper extends AbstractProcessor {
  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    for (Element type : round.getElementsAnnotatedWith(Deprecated.class)) {
      String name = type.getSimpleName() + "Stamp";
      try (Writer out = processingEnv.getFiler().createSourceFile("demo." + name).openWriter()) {
        out.write("package demo; public class " + name + " {}");
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
    return false;
  }
}
