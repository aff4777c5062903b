"""What `maidlink setup` says, in English and in Chinese."""

import locale
import os

from bridge.base.errors import MaidlinkError
from bridge.base.text import one_line

_TLM = "Touhou Little Maid"
_WORDS = {
    "found": (f"Found {_TLM} {{version}} in {{folder}}", "在 {folder} 找到了车万女仆 {version}"),
    "wrote": ("Wrote {file}", "已写入 {file}"),
    "removed_jar": ("Removed the old {file}", "已删除旧的 {file}"),
    "kept_jar": ("Kept {file}, which is up to date", "{file} 已是最新，保持不变"),
    "kept_newer_jar": (
        "Kept {file}, which is newer than this maidlink; upgrade maidlink too",
        "{file} 比这个 maidlink 更新，保持不变；请把 maidlink 也升级",
    ),
    "added": ("Added the server {name} to {file}", "已把服务器 {name} 加入 {file}"),
    "kept_server": (
        "Kept the server {name} and its token in {file}",
        "沿用 {file} 里的服务器 {name} 和它的令牌",
    ),
    "name_was_taken": (
        "Another game has the name {old}, so this one is {name}. If they are one game, run this again with "
        "--name {old}",
        "名字 {old} 已被另一个游戏使用，所以这个叫 {name}。如果它们是同一个游戏，请加上 "
        "--name {old} 再运行一次",
    ),
    "loopback_only": (
        "maidlink accepts only games on this machine. Unless a tunnel or a proxy leads here, set address = "
        '"0.0.0.0:{port}" under [listen] in {file}',
        "maidlink 目前只接受本机的游戏。如果没有用内网穿透或反向代理，请在 {file} 的 [listen] 下改为 "
        'address = "0.0.0.0:{port}"',
    ),
    "upload": (
        "\nIf the game runs on another machine, upload these two files, and do not start this copy of it:\n"
        "  {jar}\n    into mods/\n  {config}\n    into config/",
        "\n如果游戏在另一台机器上，请上传这两个文件，并且不要再启动本机的这份游戏：\n"
        "  {jar}\n    放进 mods/\n  {config}\n    放进 config/",
    ),
    "upload_one": (
        "\nUpload two files to the game's server, which needs " + _TLM + " 1.5.3 or later:\n"
        "  {forge}\n    into mods/, for Forge 1.20.1; or else\n  {neoforge}\n"
        "    into mods/, for NeoForge 1.21.1\n  {config}\n    into config/\n"
        "Delete any older maidlink jar in that mods/, or the game will not start.",
        "\n请向游戏服务器上传两个文件（服务器需要车万女仆 1.5.3 或更新的版本）：\n"
        "  {forge}\n    Forge 1.20.1 用这个，放进 mods/；或者\n  {neoforge}\n"
        "    NeoForge 1.21.1 用这个，放进 mods/\n  {config}\n    放进 config/\n"
        "那边的 mods/ 里如果有旧的 maidlink jar，请删掉，否则游戏无法启动。",
    ),
    "port": (
        "The game will dial {address}, which must lead to the port {port} here. If this machine has no open "
        "port, use a TCP tunnel such as frp to 127.0.0.1:{port}, and run this again with the tunnel's "
        "address.",
        "游戏会连接 {address}，它必须通到本机的 {port} 端口。如果本机没有公网端口，请用 frp 之类的"
        "内网穿透把 TCP 转发到 127.0.0.1:{port}，再用穿透的地址重新运行本命令。",
    ),
    "still_clear": (
        "{url} was kept, since it may lead to a web proxy, but the token and all talk cross the network in "
        "clear. Give the proxy TLS, or run this again with --address HOST:PORT of a TCP tunnel, "
        "or of this machine.",
        "{url} 可能指向反向代理，所以保持不变，但令牌和对话都是明文传输的。请给代理启用 TLS，"
        "或者加上 --address 主机:端口（本机或 TCP 内网穿透的地址）再运行一次。",
    ),
    "upgraded_link": (
        "The link is now encrypted. If the game runs on another machine, upload its jar and {file} again.",
        "连接现已加密。如果游戏在另一台机器上，请重新上传 jar 和 {file}。",
    ),
    "new_certificate": (
        "{file} was missing, so there is a new certificate. Run setup again for each other game and bot that "
        "is on another machine.",
        "找不到 {file}，已生成新的证书。请为其他机器上的每个游戏和机器人再运行一次 setup。",
    ),
    "removed_timeout": (
        "Removed the template's line timeout = 2.0 from {file}, so that add-ons' tools keep their 5 s",
        "已从 {file} 删除模板里的 timeout = 2.0，附属模组的工具仍有 5 秒",
    ),
    "next": ("\nNext: run  {command}  and start the game.", "\n下一步：运行  {command}  然后启动游戏。"),
    "next_again": (
        "\nNext: run  {command}  (restart it if it is running), and restart the game.",
        "\n下一步：运行  {command}  （如果已在运行，请重启它），然后重启游戏。",
    ),
    "next_bot": (
        "\nNext: run  {command}  (restart it if it is running).",
        "\n下一步：运行  {command}  （如果已在运行，请重启它）。",
    ),
    # Bots.
    "added_client": ("Added the client {name} to {file}", "已把客户端 {name} 加入 {file}"),
    "kept_client": (
        "Kept the client {name} and its token in {file}",
        "沿用 {file} 里的客户端 {name} 和它的令牌",
    ),
    "moved_http": (
        "Set the address under [http] to {address} in {file}",
        "已把 {file} 里 [http] 的地址改为 {address}",
    ),
    "read_client": (
        'The client {name} may only read. Pairing, commands and speech need access = "control".',
        '客户端 {name} 只能读取。配对、命令和对话需要 access = "control"。',
    ),
    "installed_plugin": (
        "Installed the plugin for {bot} in {folder}, with its token and the address {url}",
        "已把 {bot} 插件安装到 {folder}，并填好了令牌和地址 {url}",
    ),
    "bot_elsewhere": (
        "If {bot} runs in Docker, run  maidlink setup --{option} FOLDER --address {docker}\n"
        "If it is on another machine, give an empty folder and --address THIS_MACHINE:{port}",
        "如果 {bot} 在 Docker 里，请运行  maidlink setup --{option} 文件夹 --address {docker}\n"
        "如果它在另一台机器上，请给一个空文件夹，并加上 --address 本机地址:{port}",
    ),
    "bot_cannot_reach": (
        "maidlink listens only on {bound}, which {bot} cannot reach. Unless a tunnel or a proxy leads "
        'here, set address = "{needed}" under [http] in {file}',
        "maidlink 目前只监听 {bound}，{bot} 连不上。如果没有用内网穿透或反向代理，"
        '请在 {file} 的 [http] 下改为 address = "{needed}"',
    ),
    "extra_hosts": (
        'In the Compose file, the service of {bot} needs  extra_hosts: ["host.docker.internal:host-gateway"]',
        '请在 Compose 文件里给 {bot} 的服务加上  extra_hosts: ["host.docker.internal:host-gateway"]',
    ),
    "bot_port": (
        "That address must lead to port {port} here.",
        "这个地址必须通到本机的 {port} 端口。",
    ),
    "upload_plugin": (
        "Upload all that is in {folder} into the data folder of {bot}. To upgrade, upload only plugins/.",
        "请把 {folder} 里的全部内容上传到 {bot} 的数据文件夹。以后升级时只上传 plugins/。",
    ),
    "upload_settings": (
        "The plugin's url or certificate has changed. If {bot} does not read {file} itself, upload that too, "
        "or copy those two into the plugin's settings.",
        "插件的 url 或 certificate 变了。如果 {bot} 读的不是 {file} 本身，请把它也上传，"
        "或把这两项复制到插件配置里。",
    ),
    "next_astrbot": (
        "Restart AstrBot. Each player types /maid pair HIS_GAME_NAME in the group, and follows the reply.",
        "请重启 AstrBot。然后每位玩家在群里发送 /maid pair 游戏名，再按回复的提示操作。",
    ),
    "next_nekro": (
        "Restart Nekro, and switch the plugin maidlink on in its web UI. Each player types /maid.pair "
        "HIS_GAME_NAME in the group, and follows the reply.",
        "请重启 Nekro，并在它的网页里启用插件 maidlink。然后每位玩家在群里发送 /maid.pair 游戏名，"
        "再按回复的提示操作。",
    ),
    "no_astrbot": (
        "{folder} has no data/cmd_config.json. Start AstrBot once, and give its folder; the desktop "
        "app's is {desktop}. For a bot on another machine, give an empty folder and --address HOST:PORT.",
        "{folder} 里没有 data/cmd_config.json。请先启动一次 AstrBot，再给出它的文件夹；"
        "桌面版的在 {desktop}。机器人在另一台机器上时，请给一个空文件夹，并加上 --address 主机:端口。",
    ),
    "no_nekro": (
        "{folder} is not Nekro's data folder, which has configs/nekro-agent.yaml once it has run. For a bot "
        "on another machine, give an empty folder and --address HOST:PORT.",
        "{folder} 不是 Nekro 的数据文件夹（运行过一次后，里面会有 configs/nekro-agent.yaml）。"
        "机器人在另一台机器上时，请给一个空文件夹，并加上 --address 主机:端口。",
    ),
    "several_bots": (
        "there are several copies of {bot}. Run this again with one of them:{folders}",
        "找到了多个 {bot}。请用其中一个文件夹再运行一次：{folders}",
    ),
    "bad_settings": (
        "cannot read the plugin's settings in {file}: {why}. Mend that file, or delete it.",
        "无法读取插件配置 {file}：{why}。请修正或删除这个文件。",
    ),
    "bot_address": (
        "--address must be the host and port at which the bot reaches this machine",
        "--address 必须是机器人连接本机时用的主机和端口",
    ),
    "game_address": (
        "--address must be the host and port at which the game reaches this machine",
        "--address 必须是游戏连接本机时用的主机和端口",
    ),
    "no_port": (
        "{file} needs a fixed port in address under [{section}]",
        "{file} 的 [{section}] 下，address 需要一个固定的端口",
    ),
    "whose_address": (
        "--address may be the game's or the bot's. Run setup once for the game, and once for the bot.",
        "无法确定 --address 是给游戏的还是给机器人的。请分两次运行：一次给游戏，一次给机器人。",
    ),
    "games_port": (
        "with a bot, --address is what the bot dials, but {address} has the game's port. Run setup once with "
        "only that --address, and once with only the bot. A bot's usual port is {port}.",
        "和机器人一起给出时，--address 是机器人要连接的地址，但 {address} 用的是游戏的端口。请分两次运行："
        "一次只给这个 --address，一次只给机器人。机器人通常用 {port} 端口。",
    ),
    "name_needs_game": (
        "--name is a game's name; give its folder too",
        "--name 是游戏的名字，请同时给出游戏文件夹",
    ),
    # Questions.
    "ask_folder": ("The game's folder (you can drag it here)", "游戏文件夹（可以把它拖到这里）"),
    "ask_which": ("Which one", "请输入编号"),
    "known_world": (
        "{folder} holds a world that maidlink knows from the server {name}.",
        "{folder} 里有 maidlink 在服务器 {name} 上见过的存档。",
    ),
    "lost_config": (
        "{folder} has our jar but no token, so it may be the server {name}.",
        "{folder} 里有我们的 jar，但没有令牌，它可能就是服务器 {name}。",
    ),
    "ask_same_game": (
        "{doubt}\nYes: {name} is here now, and its maids keep their history. No: this is a copy, or another "
        "game.\nIs it the same game?",
        "{doubt}\n选 y：{name} 现在在这里，女仆的记录都会保留。选 n：这是副本或另一个游戏。"
        "\n是同一个游戏吗？",
    ),
    # Refusals.
    "same_game": (
        "{doubt} If that game is here now, run this again with --name {name}. For a copy or another game, "
        "give a new name, such as --name {other}",
        "{doubt}如果那个游戏现在在这里，请加上 --name {name} 再运行一次。如果这是副本或另一个游戏，"
        "请另起一个名字，例如 --name {other}",
    ),
    "unreadable_store": (
        "cannot look this game's world up in {file}: {why}. Say which server it is, with --name",
        "无法在 {file} 里查找这个存档：{why}。请用 --name 指明它是哪个服务器",
    ),
    "is_dialled": (
        "{file} has a server called {name} that the daemon dials. To move that server to our mod, remove its "
        "section and run this again. To add another server, use --name",
        "{file} 里的服务器 {name} 是由 maidlink 主动连接的。要改用我们的模组，请删掉它那一节再运行；"
        "要添加另一个服务器，请用 --name",
    ),
    "cannot_edit": (
        "cannot add to {file} as it is written. Give each [section] a line of its own.",
        "无法按现在的写法修改 {file}。请让每个 [节] 单独占一行。",
    ),
    "too_large": (
        "{file} is larger than 16 MiB; is it the right file?",
        "{file} 超过了 16 MiB，是不是弄错了文件？",
    ),
    "unchanged": ("Nothing was changed.", "没有做任何改动。"),
    "need_folder": (
        "give the game's folder, as in: maidlink setup GAME_FOLDER",
        "请给出游戏文件夹，例如：maidlink setup 游戏文件夹",
    ),
    "no_folder": (
        "there is no folder {folder}. A path with spaces needs quotes around it.",
        "找不到文件夹 {folder}。路径里有空格时，请在两边加上英文引号。",
    ),
    "no_mods": (
        f"{{folder}} has no mods folder, so no {_TLM}. Give the server's folder, a .minecraft, or a "
        "launcher's instance. For a game on another machine, add --address HOST:PORT.",
        "{folder} 里没有 mods 文件夹，找不到车万女仆。请给出服务端文件夹、.minecraft 或启动器的版本文件夹。"
        "游戏在另一台机器上时，请加上 --address 主机:端口。",
    ),
    "no_tlm": (
        f"{_TLM} is not among the mods in {{folder}}. Install it first, version 1.5.3 or later.",
        "{folder} 的模组里没有车万女仆（Touhou Little Maid）。请先安装 1.5.3 或更新的版本。",
    ),
    "no_tlm_but_unreadable": (
        f"{_TLM} was not found in {{folder}}, but these could not be read:{{files}}",
        "在 {folder} 没有找到车万女仆（Touhou Little Maid），但这些文件无法读取：{files}",
    ),
    "disabled": (
        f"{_TLM} is disabled: {{file}}. Switch it on in the launcher first.",
        "车万女仆被禁用了：{file}。请先在启动器里启用它。",
    ),
    "two_tlms": (
        f"{{folder}} has {_TLM} twice: {{files}}. Remove one.",
        "{folder} 里有两个车万女仆：{files}。请删掉一个。",
    ),
    "several": (
        f"several games have {_TLM}. Run this again with one of them:{{games}}",
        "有多个游戏装了车万女仆。请用其中一个文件夹再运行一次：{games}",
    ),
    "fabric": (
        "{file} is for Fabric, and our mod is only for Forge 1.20.1 and NeoForge 1.21.1.",
        "{file} 是 Fabric 版，而我们的模组只支持 Forge 1.20.1 和 NeoForge 1.21.1。",
    ),
    "other_minecraft": (
        "{file} is for Minecraft {minecraft} with {loader}, and our mod is only for Forge 1.20.1 and "
        "NeoForge 1.21.1.",
        "{file} 用于 Minecraft {minecraft}（{loader}），而我们的模组只支持 Forge 1.20.1 和 NeoForge 1.21.1。",
    ),
    "old_tlm": (
        f"{{file}} is {_TLM} {{version}}. Our mod needs {{oldest}} or later, and the game would not start. "
        "Upgrade it first.",
        "{file} 是车万女仆 {version}。我们的模组需要 {oldest} 或更新的版本，否则游戏无法启动。请先升级。",
    ),
    "no_jar": (
        "this copy of maidlink lacks {file}. Install maidlink again.",
        "这份 maidlink 缺少 {file}。请重新安装 maidlink。",
    ),
    "cannot_write": (
        "cannot change {file}: {why}. If the game is running, close it first.",
        "无法修改 {file}：{why}。如果游戏正在运行，请先关闭它。",
    ),
}


class Line:
    """Something to say, in a language that is chosen later. A list is shown as one member to a line."""

    def __init__(self, key: str, /, **values: object) -> None:
        self._texts, self._values = _WORDS[key], values

    def text(self, chinese: bool) -> str:
        def shown(value: object) -> str:
            if isinstance(value, list):
                return "".join(f"\n  {shown(each)}" for each in value)
            return value.text(chinese) if isinstance(value, Line) else one_line(str(value))

        return self._texts[chinese].format(**{name: shown(value) for name, value in self._values.items()})


class Refusal(MaidlinkError):
    kind = "setup"

    def __init__(self, key: str, /, **values: object) -> None:
        self.line = Line(key, **values)
        super().__init__(self.line.text(chinese=False))


def speaks_chinese(language: str | None) -> bool:
    """`language` is a code of Minecraft's. Without it, the locale decides, which Windows names in words."""
    named = (os.environ.get(each) for each in ("LC_ALL", "LC_MESSAGES", "LANG"))
    language = language or next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    return language.lower().startswith(("zh", "lzh", "chinese"))
