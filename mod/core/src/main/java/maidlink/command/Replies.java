package maidlink.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import maidlink.link.Trouble;
import maidlink.text.Text;

/** What {@code /maidlink} tells one caller. A server has no language files, so the words are here. */
public final class Replies {
    static final int MOST_MAIDS = 10;

    /** One of the caller's maids, and whether her chat screen has the mod's site. */
    public record Maid(String name, boolean usesOurSite) {}

    private final boolean chinese;

    /** The language is the client's, such as {@code zh_cn}. */
    public Replies(String language) {
        chinese = language.toLowerCase(Locale.ROOT).matches("zh.*|lzh");
    }

    public String link(Status status, boolean operator) {
        if (status.linked()) {
            return line("The link is up.", "连接正常。");
        }
        return operator
                ? line("The link is down.", "连接已断开。")
                : line("The link is down. An operator's /maidlink shows why.", "连接已断开。管理员输入 /maidlink 可以看到原因。");
    }

    public List<String> forOperator(Status status, String versions) {
        List<String> lines = new ArrayList<>();
        Trouble trouble = status.trouble();
        if (trouble != null) {
            lines.add(line("Cause: %s", "原因：%s", chinese ? ChineseTroubles.of(trouble.kind()) : trouble.cause()));
            // The English has the particulars, such as a file's name, and some troubles bring a cure of their own.
            lines.add(line("Cure: %s", "详情：%s", chinese ? trouble : trouble.cure()));
        } else if (!status.linked()) {
            lines.add(line("The mod is connecting. Ask again in a few seconds.", "正在连接，请过几秒再查看。"));
        }
        lines.add(line("Versions: %s", "版本：%s", versions));
        lines.add(line(
                "Game thread: %.3f ms a tick on average, and %.3f ms at most, in the last %d ticks.",
                "游戏主线程耗时：平均每刻 %.3f 毫秒，最多 %.3f 毫秒（最近 %d 刻）。",
                status.meanTickMs(),
                status.longestTickMs(),
                TickCost.TICKS));
        return lines;
    }

    /** The maids are those of his who are loaded. */
    public List<String> forPlayer(List<Maid> maids) {
        List<String> lines = new ArrayList<>();
        List<Maid> heard = maids.stream().filter(Maid::usesOurSite).toList();
        if (maids.isEmpty()) {
            lines.add(line("None of your maids is loaded.", "你没有已加载的女仆。"));
        } else {
            lines.add(line("Your loaded maids: %s", "你已加载的女仆：%s", names(maids)));
            lines.add(
                    heard.isEmpty()
                            ? line(
                                    "To talk to the bot through a maid, pick the site maidlink under ✦ in her chat screen.",
                                    "想通过女仆和机器人对话，请在她的聊天界面点 ✦，选择站点 maidlink。")
                            : line("With the chat site maidlink: %s", "聊天站点为 maidlink 的：%s", names(heard)));
        }
        lines.add(line("/maidlink pair tells you how to pair with a bot.", "输入 /maidlink pair 查看如何与机器人配对。"));
        return lines;
    }

    public String notAPlayer() {
        return line("Only a player can pair.", "只有玩家才能配对。");
    }

    public String failed() {
        return line("The command failed. The server's log has the error.", "指令执行失败，错误见服务器日志。");
    }

    private String names(List<Maid> maids) {
        String names = maids.stream()
                .limit(MOST_MAIDS)
                .map(maid -> Text.plain(Text.cut(maid.name(), 64)))
                .collect(Collectors.joining(chinese ? "、" : ", "));
        return maids.size() > MOST_MAIDS ? names + " (+" + (maids.size() - MOST_MAIDS) + ")" : names;
    }

    String line(String english, String inChinese, Object... parts) {
        return "[maidlink] " + Text.plain(String.format(Locale.ROOT, chinese ? inChinese : english, parts));
    }
}
