package maidlink.link;

/** There is no connection, or no longer one. */
final class LinkDown extends Exception {
    private static final long serialVersionUID = 1;

    final transient Trouble trouble;

    LinkDown(Trouble.Kind kind, String cause) {
        this(kind.because(cause));
    }

    LinkDown(Trouble trouble) {
        super(trouble.toString());
        this.trouble = trouble;
    }
}
