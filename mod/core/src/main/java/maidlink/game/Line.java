package maidlink.game;

/** The game's end of one line that a player said to his maid. She shows a thinking bubble until it is ended. */
public interface Line<M> {
    /** The maid is the one who is loaded now. She may have been unloaded and loaded again since she was asked. */
    Progress answer(M maid, String text);

    /** Takes the thinking bubble away, and shows the notice to the player alone. */
    void giveUp(String notice);
}
