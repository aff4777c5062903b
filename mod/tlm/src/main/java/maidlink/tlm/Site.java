package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.service.SerializableSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import java.util.HashMap;
import java.util.List;

/** The mod in the game's list of sites. Its type stays "openai", since a client without the mod could read no new one. */
final class Site extends LLMOpenAISite {
    static final String NAME = "maidlink";
    /** Nothing can listen on port 0. The site is saved, and the game posts to this URL once the mod is removed. */
    private static final String NOWHERE = "http://127.0.0.1:0/maidlink";

    /** Null once its server has stopped. The game's list of sites outlives the server. */
    volatile Voice voice;

    Site(Voice voice, boolean on) {
        super(
                NAME,
                SerializableSite.defaultIcon("openai"),
                NOWHERE,
                on,
                "",
                new HashMap<>(),
                List.of(new ModelEntry(NAME)));
        this.voice = voice;
    }

    /** What the operator has chosen. */
    boolean isOn() {
        return super.enabled();
    }

    /**
     * If her site is disabled, the game sends her line and her history to DeepSeek, and her screen selects another site.
     * So only the codec, which writes the game's file and the operator's editor, is told that this one is off.
     */
    @Override
    public boolean enabled() {
        return isOn()
                || StackWalker.getInstance()
                        .walk(frames ->
                                frames.noneMatch(each -> each.getClassName().startsWith("com.mojang.serialization.")));
    }

    @Override
    public LLMClient client() {
        Voice current = voice;
        return current == null ? Voice::ignore : current.client(this);
    }
}
