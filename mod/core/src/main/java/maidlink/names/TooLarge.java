package maidlink.names;

import java.io.IOException;

/** A pack has passed one of the reader's limits. The message goes after "it has". */
final class TooLarge extends IOException {
    private static final long serialVersionUID = 1;

    TooLarge(long limit, String what) {
        super("more than " + limit + " " + what);
    }
}
