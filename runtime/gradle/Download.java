import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;

/** Downloads a URL to a file as Gradle's wrapper does: with the JVM's proxies and certificates. */
public final class Download extends Authenticator {
    private static final int TIMEOUT_MILLISECONDS = 30_000;
    private static final int MAX_REDIRECTS = 20;

    public static void main(String[] args) {
        Authenticator.setDefault(new Download());
        try (InputStream body = open(URI.create(args[0]))) {
            Files.copy(body, Path.of(args[1]));
        } catch (IOException | IllegalArgumentException error) {
            System.err.println(error);
            System.exit(1);
        }
    }

    private static InputStream open(URI first) throws IOException {
        URI address = first;
        for (int step = 0; step < MAX_REDIRECTS; step++) {
            HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
            connection.setConnectTimeout(TIMEOUT_MILLISECONDS);
            connection.setReadTimeout(TIMEOUT_MILLISECONDS);
            connection.setInstanceFollowRedirects(false);
            String login = System.getProperty("branchmark.login", first.getUserInfo());
            if (login != null && first.getAuthority().equals(address.getAuthority())) {
                connection.setRequestProperty("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes()));
            }
            int status = connection.getResponseCode();
            if (status == HttpURLConnection.HTTP_OK) {
                return connection.getInputStream();
            }
            String next = connection.getHeaderField("Location");
            if (next == null) {
                throw new IOException("HTTP " + status);
            }
            address = address.resolve(next);
            if (!address.getScheme().equals("https") && !address.getScheme().equals(first.getScheme())) {
                throw new IOException("A redirect to " + address.getScheme() + " is not followed");
            }
        }
        throw new IOException("Too many redirects");
    }

    @Override
    protected PasswordAuthentication getPasswordAuthentication() {
        String prefix = getRequestingURL() == null ? "http" : getRequestingURL().getProtocol();
        String user = System.getProperty(prefix + ".proxyUser");
        if (getRequestorType() != RequestorType.PROXY || user == null) {
            return null;
        }
        return new PasswordAuthentication(user, System.getProperty(prefix + ".proxyPassword", "").toCharArray());
    }
}
