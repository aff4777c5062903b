"""A link's states, and its usual troubles. `status` holds them in English, and the terminal may not."""

from bridge.base.words import ENGLISH, Words

STATES = {
    "connecting": ("未连接", "connecting"),
    "syncing": ("同步中", "syncing"),
    "live": ("正常", "live"),
    "stale": ("卡住", "stale"),
}
WRONG_TOKEN = (
    "拒绝了一个令牌不对的模组；请为这个游戏再运行一次 maidlink setup",
    "refused a mod that dialled in with a wrong token; run maidlink setup for this game again",
)
WRONG_PATH = (
    "拒绝了一个模组：它有这个服务器的令牌，但服务器名不对；模组配置里的 url 应该以 /{server} 结尾",
    "refused a mod that dialled in with this server's token, but its path names no server that waits to be "
    "dialled; end the url in the mod's config in /{server}",
)
TWO_GAMES = (
    "有两个游戏在用这个名字连接，复制过服务端文件夹就会这样。只有连着的那个在工作，而它可能是副本："
    "请关掉另一个，或者为副本运行一次 maidlink setup",
    "two games dial in under this name, as after copying a server's folder. Only the one that has the link "
    "is served, and it may be the copy: stop the other, or give each its own name and token",
)
IN_CLEAR = (
    "它的令牌和所有对话都在网络上明文传输；请为它再运行一次 maidlink setup",
    "its token and all talk cross the network in clear; run maidlink setup for it again",
)
OLD_JAR = (
    "游戏里的 jar 比 maidlink（{release}）旧；请关闭游戏，运行 maidlink setup，再启动游戏",
    "the game's jar is older than the daemon's ({release}); close the game, run maidlink setup, and start it",
)


def translated(words: Words, text: str, **values: str) -> str:
    """Any other trouble stays in English."""
    phrases = (WRONG_TOKEN, WRONG_PATH, TWO_GAMES, IN_CLEAR, OLD_JAR)
    return next((words.say(each, **values) for each in phrases if ENGLISH.say(each, **values) == text), text)
