"""Runs the recipe of docs/tls.md, and connects to a daemon that has its certificate."""

import shutil
import ssl
import subprocess

import pytest
import trio

from tests.support.http import client, http_section
from tests.support.live import live_daemon
from tests.test_docs import fenced, page

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")

JAVA_CLIENT = """
import java.io.FileInputStream;
import java.net.URI;
import java.net.http.*;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.*;

class Get {
    public static void main(String[] args) throws Exception {
        var store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        var pem = new FileInputStream(args[0]);
        var authority = CertificateFactory.getInstance("X.509").generateCertificate(pem);
        store.setCertificateEntry("authority", authority);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        var http = HttpClient.newBuilder().sslContext(tls).proxy(HttpClient.Builder.NO_PROXY).build();
        var request = HttpRequest.newBuilder(URI.create(args[1])).build();
        System.out.print(http.send(request, HttpResponse.BodyHandlers.ofString()).statusCode());
    }
}
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The recipe's folder, after a renewal. `first-ca.pem` is what the other side got at first."""
    folder, [recipe] = tmp_path_factory.mktemp("tls"), fenced(page("tls.md"), "sh")
    subprocess.run(["sh", "-ec", f"{recipe}\ncp ca.pem first-ca.pem\n{recipe}"], cwd=folder, check=True)
    return folder


def https(folder, made):
    files = f'cert_file = "{made}/cert.pem"\nkey_file = "{made}/key.pem"'
    return live_daemon(folder, http_section({"read": ""}, files))


async def test_python_accepts_it_with_strict_checks(folder, made):
    context = ssl.create_default_context(cafile=made / "first-ca.pem")
    context.verify_flags |= ssl.VERIFY_X509_STRICT  # The default from Python 3.13 on.
    async with https(folder, made) as live:
        live.url = f"https://{live.service.addresses['http']}"
        async with client(live, "read", verify=context) as http:
            assert (await http.get("/v1/maids")).status_code == 200


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
async def test_java_accepts_it(folder, made):
    (source := folder / "Get.java").write_text(JAVA_CLIENT)
    async with https(folder, made) as live:
        url = f"https://{live.service.addresses['http']}/healthz"
        done = await trio.run_process(["java", source, made / "first-ca.pem", url], capture_stdout=True)
    assert done.stdout == b"200"
