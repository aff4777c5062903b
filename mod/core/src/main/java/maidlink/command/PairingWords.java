package maidlink.command;

import java.util.ArrayList;
import java.util.List;
import maidlink.text.Text;
import maidlink.wire.FromDaemon.PairingAnswer;

/** What a player is told while he pairs. */
record PairingWords(Replies replies) {
    static final int NICKNAME_LENGTH = 24;

    List<String> howTo(String playerName) {
        return List.of(
                replies.line(
                        "1. Send your bot /maid pair %1$s (for some bots, /maid.pair %1$s). It gives a code of 6 digits.",
                        "1. 在群里或私聊里给机器人发送 /maid pair %1$s（有的机器人是 /maid.pair %1$s），它会给你 6 位数字的配对码。", playerName),
                replies.line(
                        "2. Here, type /maidlink pair and that code, and then /maidlink confirm. /maidlink unpair undoes it.",
                        "2. 回到这里输入 /maidlink pair 加上配对码，再输入 /maidlink confirm。输入 /maidlink unpair 可以解除配对。"));
    }

    String linkDown() {
        return replies.line("The link is down, so nothing was changed. Try again later.", "连接已断开，没有任何改变，请稍后再试。");
    }

    String stillWaiting() {
        return replies.line("Your last command has no answer yet. Wait for it.", "上一条指令还没有得到回答，请稍等。");
    }

    String noAnswer() {
        return replies.line("No answer came, so it may or may not be done. Try again.", "没有等到回答，不确定是否已生效，请再试一次。");
    }

    String nothingToConfirm() {
        return replies.line(
                "There is nothing to confirm. First type /maidlink pair and your code.",
                "没有等待确认的配对。请先输入 /maidlink pair 加上配对码。");
    }

    List<String> of(PairingAnswer answer) {
        String account = shown(answer.account(), 200);
        return switch (answer.outcome()) {
            case "offer" -> offer(account, shown(answer.nickname(), NICKNAME_LENGTH));
            case "paired" -> say("You are paired with the account %s.", "配对成功，你的账号是 %s。", account);
            case "wrong_code" ->
                say(
                        "That code is wrong, used or too old. /maidlink pair tells you how to get one.",
                        "配对码不对、已用过或已过期。输入 /maidlink pair 查看如何获取。");
            case "other_player" ->
                say(
                        "That code is for another player. Ask the bot again, with your name just as the game spells it.",
                        "这个配对码是给另一位玩家的。请用和游戏里完全一样的名字，重新向机器人申请。");
            case "too_many_tries" -> say("Too many wrong codes. Try again in 5 minutes.", "输错次数太多，请 5 分钟后再试。");
            case "taken" ->
                say(
                        "You are already paired with the account %s. End that first: with /maid unpair from it or from an admin, or with /maidlink unpair.",
                        "你已经和账号 %s 配对了。请先解除：由该账号或管理员发送 /maid unpair，或在这里输入 /maidlink unpair。", account);
            case "unpaired" -> say("You are no longer paired with %s.", "已解除与 %s 的配对。", account);
            case "not_paired" -> say("You have not paired with any account.", "你没有和任何账号配对过。");
            case "unverified" ->
                say(
                        "Anybody can log in under your name on this server, so you cannot unpair here. Send the bot /maid unpair, or ask its admin.",
                        "这个服务器不验证身份，谁都能用你的名字登录，所以不能在游戏里解除配对。请给机器人发送 /maid unpair，或请它的管理员解除。");
            default ->
                say("That failed, and maidlink's log says why. Try again later.", "操作失败，原因见 maidlink 的日志，请稍后再试。");
        };
    }

    /** A nickname can imitate an id or our words. So it ends a line of its own, after the id that nobody can choose. */
    private List<String> offer(String account, String nickname) {
        List<String> lines = new ArrayList<>(say("The account %s asks to be taken for you.", "账号 %s 请求与你配对。", account));
        if (!nickname.isEmpty()) {
            lines.add(replies.line("Its nickname, which anybody could choose: “%s”", "它的昵称（谁都能起同样的）：“%s”", nickname));
        }
        lines.add(replies.line(
                "It could command your maids, see where they and you are, and read what you say to them. Its chat could see how they are.",
                "配对后，它可以指挥你的女仆，看到她们和你的位置，读到你和她们的对话；它所在的聊天可以看到她们的状态。"));
        lines.add(replies.line(
                "Only if that account is your own, type /maidlink confirm", "确定这是你自己的账号，再输入 /maidlink confirm"));
        return lines;
    }

    private List<String> say(String english, String inChinese, Object... parts) {
        return List.of(replies.line(english, inChinese, parts));
    }

    /** A run of spaces would push what follows onto a new line of the chat, and a quote would seem to end the text. */
    private static String shown(String text, int length) {
        return Text.cut(Text.plain(text).replaceAll("[\\p{Z}\\u2800]+", " ").replaceAll("[“”\"]", "'"), length)
                .strip();
    }
}
