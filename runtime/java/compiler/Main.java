package branchmark.compiler;

import branchmark.shared.Channel;
import branchmark.shared.Request;
import java.io.IOException;
import java.util.Map;

/** Keeps javac warm, and rewrites class files. It runs no test. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Channel channel = new Channel();
        Javac javac = new Javac();
        channel.next();
        channel.reply(Map.of());
        for (Request request = channel.next(); request != null; request = channel.next()) {
            channel.reply(answer(request, javac));
        }
    }

    private static Map<String, ?> answer(Request request, Javac javac) throws IOException {
        switch (request.text("do")) {
            case "compile":
                return javac.compile(request);
            case "trace":
                return new Tracing(request.number("firstFunction")).instrument(request, javac);
            case "blind":
                return Blinding.blind(request.files("shown"), request.files("other"), request.number("behaviour"));
            case "watch":
                return Watching.watch(request.files("classes"));
            default:
                throw new IOException("Unknown request " + request.text("do"));
        }
    }
}
