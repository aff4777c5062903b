package maidlink.game;

import java.util.Locale;
import maidlink.text.Text;

/** What a player is told when his maid cannot answer. A server has no language files, so the words are here. */
public enum Notice {
    LINK_DOWN(
            "%s cannot answer now: the server's link to maidlink is down.",
            "%s 现在无法回答：服务器与 maidlink 的连接已断开。",
            "%s 現在無法回答：伺服器與 maidlink 的連線已中斷。",
            "%s は今は返事ができません。サーバーと maidlink の接続が切れています。"),
    DOWN_AT_LOGIN(
            "The server's link to maidlink is down, so %s cannot answer you until it is back. Please tell an admin.",
            "服务器与 maidlink 的连接已断开，恢复之前 %s 无法回答你。请告诉管理员。",
            "伺服器與 maidlink 的連線已中斷，恢復之前 %s 無法回答你。請告訴管理員。",
            "サーバーと maidlink の接続が切れているため、復旧するまで %s は返事ができません。管理者に知らせてください。"),
    NO_VOICE(
            "No chat answers for %s yet. With your bot's commands, bind her to a chat and turn her voice on.",
            "还没有聊天替 %s 回答。请用机器人的指令把她绑定到一个聊天，并开启游戏内对话（voice）。",
            "還沒有聊天替 %s 回答。請用機器人的指令把她綁定到一個聊天，並開啟遊戲內對話（voice）。",
            "%s の代わりに答えるチャットがまだありません。ボットのコマンドでチャットに紐付け、発言（voice）を有効にしてください。"),
    NOT_RECORDED(
            "maidlink could not save what you said to %s. Please say it again later.",
            "maidlink 没能保存你对 %s 说的话，请稍后再说一次。",
            "maidlink 沒能儲存你對 %s 說的話，請稍後再說一次。",
            "%s への言葉を maidlink が保存できませんでした。後でもう一度話しかけてください。"),
    FAILED(
            "%s cannot answer: the bot behind her ran into an error. If it happens again, tell an admin.",
            "%s 无法回答：她背后的机器人出错了。如果再次发生，请告诉管理员。",
            "%s 無法回答：她背後的機器人出錯了。如果再次發生，請告訴管理員。",
            "%s は返事ができません。ボットでエラーが起きました。続く場合は管理者に知らせてください。"),
    BUSY(
            "%s is too busy to answer now. Please say it again in a moment.",
            "%s 现在忙不过来，请稍等一会儿再说一次。", "%s 現在忙不過來，請稍等一會兒再說一次。", "%s は今、手が離せません。少し待ってからもう一度話しかけてください。"),
    SITE_OFF(
            "%s cannot answer: an operator has switched the site maidlink off. What you said was sent nowhere.",
            "%s 无法回答：管理员关闭了站点 maidlink。你说的话没有发给任何地方。",
            "%s 無法回答：管理員關閉了站點 maidlink。你說的話沒有傳送到任何地方。",
            "%s は返事ができません。管理者がサイト maidlink を無効にしています。あなたの言葉はどこにも送られていません。"),
    HELD_BACK(
            "%s did not hear you: another mod held your words back. Please tell an admin.",
            "%s 没有听到：另一个模组拦下了你说的话。请告诉管理员。",
            "%s 沒有聽到：另一個模組攔下了你說的話。請告訴管理員。",
            "%s には届きませんでした。別の Mod があなたの言葉を止めています。管理者に知らせてください。"),
    DECLINED("%s cannot answer this time.", "%s 这次无法回答。", "%s 這次無法回答。", "%s は今回は返事ができません。"),
    TIMED_OUT(
            "No answer came for %s within 60 seconds. Please try again.",
            "%s 在 60 秒内没有等到回答，请再试一次。", "%s 在 60 秒內沒有等到回答，請再試一次。", "60 秒以内に %s の返事が届きませんでした。もう一度お試しください。");

    private final String english;
    private final String simplified;
    private final String traditional;
    private final String japanese;

    Notice(String english, String simplified, String traditional, String japanese) {
        this.english = english;
        this.simplified = simplified;
        this.traditional = traditional;
        this.japanese = japanese;
    }

    static Notice ofDecline(Object reason) {
        return switch (String.valueOf(reason)) {
            case "no_voice" -> NO_VOICE;
            case "not_recorded" -> NOT_RECORDED;
            case "failed" -> FAILED;
            case "busy" -> BUSY;
            default -> DECLINED;
        };
    }

    /** The language is the client's, such as {@code zh_cn}. */
    public String text(String language, String maidName) {
        String pattern =
                switch (language.toLowerCase(Locale.ROOT)) {
                    case "zh_cn" -> simplified;
                    case "zh_tw", "zh_hk", "lzh" -> traditional;
                    case "ja_jp" -> japanese;
                    default -> english;
                };
        return "[maidlink] " + pattern.formatted(Text.plain(Text.cut(maidName, 64)));
    }
}
