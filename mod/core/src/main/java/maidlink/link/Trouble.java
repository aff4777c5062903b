package maidlink.link;

/**
 * Why the link is down, and what the operator can do about it. The two texts are English, and the kind is there for
 * whoever says them in another language.
 */
public record Trouble(Kind kind, String cause, String cure) {
    /** Each kind has the cure that goes with it unless a trouble brings its own. */
    public enum Kind {
        CONFIG("the mod reads that file again by itself"),
        WORLD_FOLDER("check its permissions, and that the disk has room"),
        CA_FILE("copy the daemon's authority there, or correct ca_file"),
        UNKNOWN_HOST("check the host in url"),
        NO_ROUTE("check this machine's network, which may lack IPv6"),
        NO_ANSWER("check the address, and any firewall on the way"),
        NOT_LISTENING("start the daemon, and check [listen] in its config"),
        PROXY("start that proxy, or take it out of the launcher's settings or Java's arguments"),
        TOKEN("both must be as in the daemon's config, which maidlink setup sees to"),
        BAD_GATEWAY("start the daemon, and check that the proxy passes on to its [listen] address"),
        REVERSE_PROXY("let it pass websockets and their Authorization header on to the daemon's [listen] address"),
        REDIRECT("put the final address in url, which may need wss://"),
        WRONG_SERVICE("check the port"),
        CERTIFICATE_NAME("put a name that it has in url, or make a certificate for this one"),
        CERTIFICATE_DATE("renew it, or correct this machine's clock"),
        CERTIFICATE_AUTHORITY(
                "run `maidlink setup` again and upload its config, or set ca_file to the authority that signed it"),
        TLS("restart the daemon after `maidlink setup`; if it has no certificate, use ws://"),
        HUNG_UP("if the daemon has a certificate, use wss://, and otherwise check the port and any tunnel"),
        BROKEN("if it lasts, look at the daemon's log and the network"),
        REPLACED("give each its own name"),
        PROTOCOL("use a mod and a daemon of the same version"),
        BUG("please report this");

        private final String cure;

        Kind(String cure) {
            this.cure = cure;
        }

        Trouble because(String cause) {
            return new Trouble(this, cause, cure);
        }
    }

    @Override
    public String toString() {
        return cause + "; " + cure;
    }
}
