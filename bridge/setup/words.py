"""What `maidlink setup` says, in English and in Chinese."""

import locale
import os

from bridge.errors import MaidlinkError
from bridge.text import one_line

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
        "    into mods/, for NeoForge 1.21.1\n  {config}\n    into config/",
        "\n请向游戏服务器上传两个文件（服务器需要车万女仆 1.5.3 或更新的版本）：\n"
        "  {forge}\n    Forge 1.20.1 用这个，放进 mods/；或者\n  {neoforge}\n"
        "    NeoForge 1.21.1 用这个，放进 mods/\n  {config}\n    放进 config/",
    ),
    "port": (
        "The game will dial {address}, which must lead to the port {port} here. If this machine has no open "
        "port, use a TCP tunnel such as frp to 127.0.0.1:{port}, and run this again with the tunnel's "
        "address. Without TLS (docs/tls.md) the token travels in clear.",
        "游戏会连接 {address}，它必须通到本机的 {port} 端口。如果本机没有公网端口，请用 frp 之类的"
        "内网穿透把 TCP 转发到 127.0.0.1:{port}，再用穿透的地址重新运行本命令。"
        "不启用 TLS 时，令牌是明文传输的。",
    ),
    "next": ("\nNext: run  {command}  and start the game.", "\n下一步：运行  {command}  然后启动游戏。"),
    "next_again": (
        "\nNext: run  {command}  (restart it if it is running), and restart the game.",
        "\n下一步：运行  {command}  （如果已在运行，请重启它），然后重启游戏。",
    ),
    # Questions.
    "ask_folder": ("The game's folder (you can drag it here)", "游戏文件夹（可以把它拖到这里）"),
    "ask_which": ("Which one", "请输入编号"),
    # Refusals.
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
        shown = {
            name: "".join(f"\n  {one_line(str(each))}" for each in value)
            if isinstance(value, list)
            else one_line(str(value))
            for name, value in self._values.items()
        }
        return self._texts[chinese].format(**shown)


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
