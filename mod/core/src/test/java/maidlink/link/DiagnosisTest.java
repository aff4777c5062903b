package maidlink.link;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.http.HttpConnectTimeoutException;
import java.util.List;
import maidlink.link.Trouble.Kind;
import org.junit.jupiter.api.Test;

/** The causes that loopback cannot show. The others are in tests/mod/test_dialling.py. */
class DiagnosisTest {
    @Test
    void aMissingRouteIsNotBlamedOnTheDaemon() {
        for (Exception cause : List.of(new NoRouteToHostException(), new SocketException("Network is unreachable"))) {
            assertEquals(
                    Kind.NO_ROUTE,
                    Diagnosis.of(new ConnectException().initCause(cause)).kind());
        }
    }

    @Test
    void aTimeoutIsNotARefusal() {
        Throwable error = new HttpConnectTimeoutException("timed out").initCause(new ConnectException());
        assertEquals(Kind.NO_ANSWER, Diagnosis.of(error).kind());
    }
}
