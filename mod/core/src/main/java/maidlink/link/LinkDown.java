package maidlink.link;

/** Why there is no connection, in words for the server's log. */
final class LinkDown extends Exception {
    private static final long serialVersionUID = 1;

    /** The code that the daemon closed with, or 0. */
    final int closeCode;

    LinkDown(String why) {
        this(why, 0);
    }

    LinkDown(String why, int closeCode) {
        super(why);
        this.closeCode = closeCode;
    }
}
