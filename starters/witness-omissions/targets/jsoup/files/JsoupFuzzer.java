import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Attribute;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Entities;
import org.jsoup.nodes.FormElement;
import org.jsoup.parser.Parser;
import org.jsoup.safety.Safelist;
import org.jsoup.select.Selector;

public final class JsoupFuzzer {
    private static final String BASE = "https://example.com/a/b.html";
    private static final int MAX_BYTES = 64 * 1024;
    private static final int MAX_ELEMENTS = 50;

    private JsoupFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0 || input.length > MAX_BYTES) {
            return;
        }
        String text = new String(input, 1, input.length - 1, StandardCharsets.UTF_8);
        int lineEnd = text.indexOf('\n');
        String firstLine = lineEnd < 0 ? "" : text.substring(0, lineEnd);
        String rest = text.substring(lineEnd + 1);
        switch (input[0]) {
            case 'b':
                parseBytes(input);
                break;
            case 'c':
                Jsoup.clean(text, BASE, Safelist.relaxed());
                Jsoup.isValid(text, Safelist.basicWithImages());
                break;
            case 'f':
                String context = firstLine.matches("[a-z][a-z0-9]*") ? firstLine : "div";
                read(Document.createShell(BASE).body().appendElement(context).html(rest).ownerDocument());
                break;
            case 's':
                select(Jsoup.parse(rest, BASE), firstLine);
                break;
            case 'x':
                read(Jsoup.parse(text, BASE, Parser.xmlParser()));
                break;
            default:
                read(Jsoup.parse(text, BASE, Parser.htmlParser().setTrackErrors(10).setTrackPosition(true)));
        }
    }

    private static void parseBytes(byte[] input) {
        try {
            read(Jsoup.parse(new ByteArrayInputStream(input, 1, input.length - 1), null, BASE));
        } catch (IOException unreadable) {
            return;
        }
    }

    private static void select(Document document, String query) {
        if (query.trim().isEmpty()) {
            return;
        }
        try {
            document.select(query).outerHtml();
        } catch (Selector.SelectorParseException invalid) {
            return;
        }
    }

    private static void read(Document document) {
        document.title();
        document.text();
        document.wholeText();
        document.outerHtml();
        Document copy = document.clone();
        copy.outputSettings().prettyPrint(false).charset("US-ASCII").escapeMode(Entities.EscapeMode.extended);
        copy.outerHtml();
        int seen = 0;
        for (Element element : document.getAllElements()) {
            if (++seen > MAX_ELEMENTS) {
                return;
            }
            read(element);
        }
    }

    private static void read(Element element) {
        element.ownText();
        element.data();
        element.val();
        element.classNames();
        element.elementSiblingIndex();
        element.nextElementSibling();
        element.previousElementSibling();
        element.sourceRange();
        element.absUrl("href");
        for (Attribute attribute : element.attributes()) {
            attribute.html();
        }
        if (element instanceof FormElement) {
            ((FormElement) element).formData();
        }
    }
}
