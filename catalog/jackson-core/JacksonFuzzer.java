import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

public final class JacksonFuzzer {
    private static final int MAX_BYTES = 64 * 1024;
    private static final int CHUNK_BYTES = 3;
    private static final int LENIENT = 1;
    private static final int PRETTY = 2;
    private static final int BASE64 = 4;
    private static final int OTHER_WAYS = 8;

    private JacksonFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < 2 || input.length > MAX_BYTES) {
            return;
        }
        int options = input[1];
        byte[] json = Arrays.copyOfRange(input, 2, input.length);
        JsonFactory factory = factoryFor(options);
        try (JsonParser parser = parserFor(factory, input[0], json);
                JsonGenerator generator = input[0] == 'r'
                        ? factory.createGenerator(new StringWriter())
                        : factory.createGenerator(new ByteArrayOutputStream())) {
            if ((options & PRETTY) != 0) {
                generator.useDefaultPrettyPrinter();
            }
            copy(parser, generator, json, options);
        } catch (IOException invalid) {
            return;
        }
    }

    private static JsonFactory factoryFor(int options) {
        JsonFactoryBuilder builder = new JsonFactoryBuilder();
        for (JsonReadFeature feature : JsonReadFeature.values()) {
            builder.configure(feature, (options & LENIENT) != 0);
        }
        boolean other = (options & OTHER_WAYS) != 0;
        return builder.configure(StreamReadFeature.STRICT_DUPLICATE_DETECTION, other)
                .configure(StreamReadFeature.USE_FAST_DOUBLE_PARSER, other)
                .configure(StreamWriteFeature.USE_FAST_DOUBLE_WRITER, other)
                .configure(JsonWriteFeature.ESCAPE_NON_ASCII, other)
                .build();
    }

    private static JsonParser parserFor(JsonFactory factory, byte kind, byte[] json) throws IOException {
        switch (kind) {
            case 'a':
                return factory.createNonBlockingByteArrayParser();
            case 'd':
                return factory.createParser((DataInput) new DataInputStream(new ByteArrayInputStream(json)));
            case 'f':
                TokenFilter filter = new JsonPointerBasedFilter("/a/1");
                TokenFilter.Inclusion inclusion = TokenFilter.Inclusion.INCLUDE_ALL_AND_PATH;
                return new FilteringParserDelegate(factory.createParser(json), filter, inclusion, true);
            case 'r':
                return factory.createParser(new StringReader(new String(json, StandardCharsets.UTF_8)));
            default:
                return factory.createParser(new ByteArrayInputStream(json));
        }
    }

    private static void copy(JsonParser parser, JsonGenerator generator, byte[] json, int options) throws IOException {
        int fed = 0;
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.NOT_AVAILABLE) {
                fed = feed((ByteArrayFeeder) parser.getNonBlockingInputFeeder(), json, fed);
            } else if (token == JsonToken.VALUE_STRING && (options & BASE64) != 0) {
                generator.writeBinary(parser.getBinaryValue());
            } else {
                generator.copyCurrentEvent(parser);
                read(parser, token);
            }
        }
    }

    private static int feed(ByteArrayFeeder feeder, byte[] json, int from) throws IOException {
        int to = Math.min(json.length, from + CHUNK_BYTES);
        if (from == to) {
            feeder.endOfInput();
        } else {
            feeder.feedInput(json, from, to);
        }
        return to;
    }

    private static void read(JsonParser parser, JsonToken token) throws IOException {
        parser.getText();
        parser.getTextCharacters();
        parser.getText(new StringWriter());
        parser.getTokenLocation().toString();
        if (token.isScalarValue()) {
            parser.getValueAsBoolean();
            parser.getValueAsDouble();
        }
        if (token == JsonToken.VALUE_STRING) {
            parser.getValueAsLong();
        }
        if (token == JsonToken.FIELD_NAME) {
            parser.getParsingContext().pathAsPointer().last();
        }
    }
}
