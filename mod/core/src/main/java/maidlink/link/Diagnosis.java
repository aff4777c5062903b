package maidlink.link;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import maidlink.link.Trouble.Kind;
import maidlink.text.Text;

/** Finds the cause behind an error of the JDK's websocket client. Some causes show only in the JDK's messages. */
final class Diagnosis {
    private static final Pattern OTHER_NAME = Pattern.compile("No (?:subject alternative|name matching)");

    private Diagnosis() {}

    static Trouble of(Throwable error) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = error; cause != null && causes.size() < 20; cause = cause.getCause()) {
            if (cause instanceof WebSocketHandshakeException refusal) {
                return of(refusal.getResponse());
            }
            causes.add(cause);
        }
        String detail = " (" + Text.describe(causes.get(causes.size() - 1)) + ")";
        if (any(causes, UnresolvedAddressException.class, UnknownHostException.class)) {
            return Kind.UNKNOWN_HOST.because("the host's name cannot be found");
        } else if (any(causes, HttpTimeoutException.class, TimeoutException.class)) {
            return Kind.NO_ANSWER.because("nothing answers there");
        } else if (any(causes, NoRouteToHostException.class, UnsupportedAddressTypeException.class)
                || detail.contains("unreachable")) {
            return Kind.NO_ROUTE.because("there is no route to that address");
        } else if (any(causes, ConnectException.class)) {
            return Kind.NOT_LISTENING.because("nothing is listening there");
        } else if (any(causes, CertificateExpiredException.class, CertificateNotYetValidException.class)) {
            return Kind.CERTIFICATE_DATE.because("the certificate is not valid today" + detail);
        } else if (OTHER_NAME.matcher(detail).find()) {
            return Kind.CERTIFICATE_NAME.because("the certificate is for another name" + detail);
        } else if (any(causes, CertificateException.class)) {
            return Kind.CERTIFICATE_AUTHORITY.because("the certificate is not trusted" + detail);
        } else if (any(causes, SSLException.class)) {
            return Kind.TLS.because("TLS failed" + detail);
        } else if (causes.stream().anyMatch(cause -> Text.describe(cause).contains("received no bytes"))) {
            return Kind.HUNG_UP.because("what listens there hung up without an answer");
        } else if (detail.contains("Invalid status line")) {
            return Kind.WRONG_SERVICE.because("what answers there does not speak HTTP");
        }
        return Kind.BROKEN.because("the connection broke" + detail);
    }

    private static Trouble of(HttpResponse<?> response) {
        int status = response.statusCode();
        String http = " (HTTP " + status + ")";
        String login = response.headers().firstValue("WWW-Authenticate").orElse("Bearer");
        if (status == 401 && login.regionMatches(true, 0, "Bearer", 0, 6)) {
            return Kind.TOKEN.because("the daemon refused the token or the server's name");
        } else if (status == 401) {
            return Kind.REVERSE_PROXY.because("a reverse proxy asks for a login of its own" + http);
        } else if (status == 403 || status == 429) {
            return Kind.REVERSE_PROXY.because("a reverse proxy or a firewall turns the mod away" + http);
        } else if (status == 426) {
            return Kind.REVERSE_PROXY.because("a reverse proxy drops the Upgrade header" + http);
        } else if (status == 407) {
            return Kind.PROXY.because("the proxy asks for a login" + http);
        } else if (status >= 502 && status <= 504 || status >= 520 && status <= 530) { // The latter are Cloudflare's.
            return Kind.BAD_GATEWAY.because("a reverse proxy answers there, but cannot reach the daemon" + http);
        } else if (status / 100 == 3) {
            return Kind.REDIRECT.because("what answers there redirects to another address" + http);
        }
        return new Trouble(
                Kind.WRONG_SERVICE,
                "what answers there is not the daemon's [listen] address" + http,
                "check the port, and the rules of any reverse proxy");
    }

    private static boolean any(List<Throwable> causes, Class<?>... kinds) {
        return List.of(kinds).stream().anyMatch(kind -> causes.stream().anyMatch(kind::isInstance));
    }
}
