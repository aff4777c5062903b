"""What `setup`, `start` and `stop` say."""

_TLM = "Touhou Little Maid"

FOUND = ("在 {folder} 找到了车万女仆 {version}", f"Found {_TLM} {{version}} in {{folder}}")
WROTE = ("已写入 {file}", "Wrote {file}")
REMOVED_JAR = ("已删除旧的 {file}", "Removed the old {file}")
KEPT_JAR = ("{file} 已是最新，保持不变", "Kept {file}, which is up to date")
KEPT_NEWER_JAR = (
    "{file} 比这个 maidlink 更新，保持不变；请把 maidlink 也升级",
    "Kept {file}, which is newer than this maidlink; upgrade maidlink too",
)
ADDED = ("已把服务器 {name} 加入 {file}", "Added the server {name} to {file}")
KEPT_SERVER = ("沿用 {file} 里的服务器 {name} 和它的令牌", "Kept the server {name} and its token in {file}")
NAME_WAS_TAKEN = (
    "名字 {old} 已被另一个游戏使用，所以这个叫 {name}。如果它们是同一个游戏，请加上 --name {old} 再运行一次",
    "Another game has the name {old}, so this one is {name}. If they are one game, run this again with "
    "--name {old}",
)
LOOPBACK_ONLY = (
    "maidlink 目前只接受本机的游戏。如果没有用内网穿透或反向代理，请在 {file} 的 [listen] 下改为 "
    'address = "0.0.0.0:{port}"',
    "maidlink accepts only games on this machine. Unless a tunnel or a proxy leads here, set address = "
    '"0.0.0.0:{port}" under [listen] in {file}',
)
UPLOAD = (
    "\n如果游戏在另一台机器上，请上传这两个文件，并且不要再启动本机的这份游戏：\n"
    "  {jar}\n    放进 mods/\n  {config}\n    放进 config/",
    "\nIf the game runs on another machine, upload these two files, and do not start this copy of it:\n"
    "  {jar}\n    into mods/\n  {config}\n    into config/",
)
UPLOAD_ONE = (
    "\n请向游戏服务器上传两个文件（服务器需要车万女仆 1.5.3 或更新的版本）：\n"
    "  {forge}\n    Forge 1.20.1 用这个，放进 mods/；或者\n  {neoforge}\n"
    "    NeoForge 1.21.1 用这个，放进 mods/\n  {config}\n    放进 config/\n"
    "那边的 mods/ 里如果有旧的 maidlink jar，请删掉，否则游戏无法启动。",
    "\nUpload two files to the game's server, which needs " + _TLM + " 1.5.3 or later:\n"
    "  {forge}\n    into mods/, for Forge 1.20.1; or else\n  {neoforge}\n"
    "    into mods/, for NeoForge 1.21.1\n  {config}\n    into config/\n"
    "Delete any older maidlink jar in that mods/, or the game will not start.",
)
PORT = (
    "游戏会连接 {address}，它必须通到本机的 {port} 端口。如果本机没有公网端口，请用 frp 之类的"
    "内网穿透把 TCP 转发到 127.0.0.1:{port}，再用穿透的地址重新运行本命令。",
    "The game will dial {address}, which must lead to the port {port} here. If this machine has no open "
    "port, use a TCP tunnel such as frp to 127.0.0.1:{port}, and run this again with the tunnel's "
    "address.",
)
STILL_CLEAR = (
    "{url} 可能指向反向代理，所以保持不变，但令牌和对话都是明文传输的。请给代理启用 TLS，"
    "或者加上 --address 主机:端口（本机或 TCP 内网穿透的地址）再运行一次。",
    "{url} was kept, since it may lead to a web proxy, but the token and all talk cross the network in "
    "clear. Give the proxy TLS, or run this again with --address HOST:PORT of a TCP tunnel, "
    "or of this machine.",
)
UPGRADED_LINK = (
    "连接现已加密。如果游戏在另一台机器上，请重新上传 jar 和 {file}。",
    "The link is now encrypted. If the game runs on another machine, upload its jar and {file} again.",
)
NEW_CERTIFICATE = (
    "找不到 {file}，已生成新的证书。请为其他机器上的每个游戏和机器人再运行一次 setup。",
    "{file} was missing, so there is a new certificate. Run setup again for each other game and bot that "
    "is on another machine.",
)
REMOVED_TIMEOUT = (
    "已从 {file} 删除模板里的 timeout = 2.0，附属模组的工具仍有 5 秒",
    "Removed the template's line timeout = 2.0 from {file}, so that add-ons' tools keep their 5 s",
)
IN_ENGLISH = (
    "女仆的名字会是英文的。要用中文，请加上 --language zh_cn",
    "Maids will have English names. For Chinese, add --language zh_cn (要用中文，请加上 --language zh_cn)",
)
MOVED_PORT = (
    "maidlink 的端口从 {old} 改成了 {new}。其他连接 {old} 的游戏或机器人，也要用新端口再运行一次 setup。",
    "Moved maidlink from port {old} to {new}. Whatever else dials {old} needs setup with the new port too.",
)

# The daemon.
STARTED = (
    "maidlink 正在运行，以后每次登录都会在后台自动启动。",
    "maidlink is running, and starts in the background at each login.",
)
NO_LINGER = (
    "退出登录时它会停止。要让它一直运行：sudo loginctl enable-linger $USER",
    "It stops when you log out. To keep it up: sudo loginctl enable-linger $USER",
)
RELOADED = ("正在运行的 maidlink 已读入新的配置。", "The running daemon has taken the new config.")
RESTART_IT = (
    "重启正在运行的 maidlink，这次的改动才会生效。",
    "restart the running daemon, which this change needs.",
)
STOPPED = ("maidlink 已停止。", "maidlink has stopped.")
NOT_RUNNING = ("maidlink 没有在运行。", "maidlink was not running.")
IS_THE_SERVICE = (
    "正在运行的是系统服务。请用 sudo systemctl stop maidlink",
    "what runs is the system's service. Stop it with: sudo systemctl stop maidlink",
)
STARTS_AGAIN = (
    "下次登录时它会再次启动；不想这样，请运行 maidlink stop --for-good",
    "It starts again at your next login, unless you run: maidlink stop --for-good",
)
ON_THE_PATH = (
    "在新开的终端里可以直接用 maidlink 命令。在这个终端里，请写成 uvx --offline maidlink",
    "The command maidlink works in each new terminal. In this one, type: uvx --offline maidlink",
)
NEXT = ("\n下一步：{step}", "\nNext: {step}")
SEE_ABOVE = ("\n下一步：看看上面不是“正常”的那几行。", "\nNext: see to the lines above that are not ok.")
ALL_WORKS = ("\n一切正常。", "\nAll works.")
NO_BACKGROUND = (
    "这里无法在后台运行（{why}）。请运行  {command}  并让那个窗口一直开着。",
    "maidlink cannot run in the background here ({why}). Run  {command}  and leave that window open.",
)
NOT_STARTED = ("maidlink 没有启动：{why}", "maidlink did not start: {why}")
NOT_STOPPED = (
    "maidlink 没有停止。请在它的窗口里按 Ctrl-C，或者结束它的进程。",
    "maidlink did not stop. Press Ctrl-C in its window, or end its process.",
)
ANOTHER_DAEMON = (
    "已经有一个 maidlink 在运行，它用的是 {file}。请先运行 maidlink stop",
    "a daemon is running with another config, {file}. First run: maidlink stop",
)

# Bots.
ADDED_CLIENT = ("已把客户端 {name} 加入 {file}", "Added the client {name} to {file}")
KEPT_CLIENT = ("沿用 {file} 里的客户端 {name} 和它的令牌", "Kept the client {name} and its token in {file}")
MOVED_HTTP = (
    "已把 {file} 里 [http] 的地址改为 {address}",
    "Set the address under [http] to {address} in {file}",
)
READ_CLIENT = (
    '客户端 {name} 只能读取。配对、命令和对话需要 access = "control"。',
    'The client {name} may only read. Pairing, commands and speech need access = "control".',
)
INSTALLED_PLUGIN = (
    "已把 {bot} 插件安装到 {folder}，并填好了令牌和地址 {url}",
    "Installed the plugin for {bot} in {folder}, with its token and the address {url}",
)
BOT_ELSEWHERE = (
    "如果 {bot} 在 Docker 里，请运行  maidlink setup --{option} 文件夹 --address {docker}\n"
    "如果它在另一台机器上，请给一个空文件夹，并加上 --address 本机地址:{port}",
    "If {bot} runs in Docker, run  maidlink setup --{option} FOLDER --address {docker}\n"
    "If it is on another machine, give an empty folder and --address THIS_MACHINE:{port}",
)
BOT_CANNOT_REACH = (
    "maidlink 目前只监听 {bound}，{bot} 连不上。如果没有用内网穿透或反向代理，"
    '请在 {file} 的 [http] 下改为 address = "{needed}"',
    "maidlink listens only on {bound}, which {bot} cannot reach. Unless a tunnel or a proxy leads "
    'here, set address = "{needed}" under [http] in {file}',
)
EXTRA_HOSTS = (
    '请在 Compose 文件里给 {bot} 的服务加上  extra_hosts: ["host.docker.internal:host-gateway"]',
    'In the Compose file, the service of {bot} needs  extra_hosts: ["host.docker.internal:host-gateway"]',
)
BOT_PORT = ("这个地址必须通到本机的 {port} 端口。", "That address must lead to port {port} here.")
UPLOAD_PLUGIN = (
    "请把 {folder} 里的全部内容上传到 {bot} 的数据文件夹。以后升级时只上传 plugins/。",
    "Upload all that is in {folder} into the data folder of {bot}. To upgrade, upload only plugins/.",
)
UPLOAD_SETTINGS = (
    "插件的 url 或 certificate 变了。如果 {bot} 读的不是 {file} 本身，请把它也上传，"
    "或把这两项复制到插件配置里。",
    "The plugin's url or certificate has changed. If {bot} does not read {file} itself, upload that too, "
    "or copy those two into the plugin's settings.",
)
NEXT_ASTRBOT = (
    "请重启 AstrBot。然后每位玩家在群里发送 /maid pair 游戏名，再按回复的提示操作。",
    "Restart AstrBot. Each player types /maid pair HIS_GAME_NAME in the group, and follows the reply.",
)
NEXT_NEKRO = (
    "请重启 Nekro，并在它的网页里启用插件 maidlink。然后每位玩家在群里发送 /maid.pair 游戏名，"
    "再按回复的提示操作。",
    "Restart Nekro, and switch the plugin maidlink on in its web UI. Each player types /maid.pair "
    "HIS_GAME_NAME in the group, and follows the reply.",
)
NO_ASTRBOT = (
    "{folder} 里没有 data/cmd_config.json。请先启动一次 AstrBot，再给出它的文件夹；"
    "桌面版的在 {desktop}。机器人在另一台机器上时，请给一个空文件夹，并加上 --address 主机:端口。",
    "{folder} has no data/cmd_config.json. Start AstrBot once, and give its folder; the desktop "
    "app's is {desktop}. For a bot on another machine, give an empty folder and --address HOST:PORT.",
)
NO_NEKRO = (
    "{folder} 不是 Nekro 的数据文件夹（运行过一次后，里面会有 configs/nekro-agent.yaml）。"
    "机器人在另一台机器上时，请给一个空文件夹，并加上 --address 主机:端口。",
    "{folder} is not Nekro's data folder, which has configs/nekro-agent.yaml once it has run. For a bot "
    "on another machine, give an empty folder and --address HOST:PORT.",
)
SEVERAL_BOTS = (
    "找到了多个 {bot}。请用其中一个文件夹再运行一次：{folders}",
    "there are several copies of {bot}. Run this again with one of them:{folders}",
)
BAD_SETTINGS = (
    "无法读取插件配置 {file}：{why}。请修正或删除这个文件。",
    "cannot read the plugin's settings in {file}: {why}. Mend that file, or delete it.",
)
BOT_ADDRESS = (
    "--address 必须是机器人连接本机时用的主机和端口",
    "--address must be the host and port at which the bot reaches this machine",
)
GAME_ADDRESS = (
    "--address 必须是游戏连接本机时用的主机和端口",
    "--address must be the host and port at which the game reaches this machine",
)
NO_PORT = (
    "{file} 的 [{section}] 下，address 需要一个固定的端口",
    "{file} needs a fixed port in address under [{section}]",
)
WHOSE_ADDRESS = (
    "无法确定 --address 是给游戏的还是给机器人的。请分两次运行：一次给游戏，一次给机器人。",
    "--address may be the game's or the bot's. Run setup once for the game, and once for the bot.",
)
GAMES_PORT = (
    "和机器人一起给出时，--address 是机器人要连接的地址，但 {address} 用的是游戏的端口。请分两次运行："
    "一次只给这个 --address，一次只给机器人。机器人通常用 {port} 端口。",
    "with a bot, --address is what the bot dials, but {address} has the game's port. Run setup once with "
    "only that --address, and once with only the bot. A bot's usual port is {port}.",
)
NAME_NEEDS_GAME = (
    "--name 是游戏的名字，请同时给出游戏文件夹",
    "--name is a game's name; give its folder too",
)

# Questions.
ASK_FOUND_BOT = (
    "找到了 AstrBot：{folder}\n要给它安装插件吗？",
    "Found AstrBot in {folder}\nInstall our plugin there?",
)
ASK_BOT = ("AstrBot 的文件夹（没有就直接回车）", "AstrBot's folder (or just Enter, for none)")
ASK_START = ("现在启动 maidlink，并在每次登录时自动启动吗？", "Start maidlink now, and at each login?")
ASK_FOLDER = ("游戏文件夹（可以把它拖到这里）", "The game's folder (you can drag it here)")
ASK_WHICH = ("请输入编号", "Which one")
KNOWN_WORLD = (
    "{folder} 里有 maidlink 在服务器 {name} 上见过的存档。",
    "{folder} holds a world that maidlink knows from the server {name}.",
)
LOST_CONFIG = (
    "{folder} 里有我们的 jar，但没有令牌，它可能就是服务器 {name}。",
    "{folder} has our jar but no token, so it may be the server {name}.",
)
ASK_SAME_GAME = (
    "{doubt}\n选 y：{name} 现在在这里，女仆的记录都会保留。选 n：这是副本或另一个游戏。\n是同一个游戏吗？",
    "{doubt}\nYes: {name} is here now, and its maids keep their history. No: this is a copy, or another "
    "game.\nIs it the same game?",
)

# Refusals.
PORT_TAKEN = (
    "{address} 已被别的程序占用，或被系统保留。请加上 --address {free}，为使用这个端口的游戏或机器人"
    "再运行一次 setup。它在另一台机器上时，请先改配置文件里的端口。",
    "{address} is in use or reserved. Run setup for the game or the bot that dials it, with --address "
    "{free}. If that is on another machine, first change the port in the config.",
)
DISK_FULL = (
    "磁盘已满。请腾出一些空间，再运行一次。",
    "the disk is full. Make some room, and run this again.",
)
SAME_GAME = (
    "{doubt}如果那个游戏现在在这里，请加上 --name {name} 再运行一次。如果这是副本或另一个游戏，"
    "请另起一个名字，例如 --name {other}",
    "{doubt} If that game is here now, run this again with --name {name}. For a copy or another game, "
    "give a new name, such as --name {other}",
)
UNREADABLE_STORE = (
    "无法在 {file} 里查找这个存档：{why}。请用 --name 指明它是哪个服务器",
    "cannot look this game's world up in {file}: {why}. Say which server it is, with --name",
)
IS_DIALLED = (
    "{file} 里的服务器 {name} 是由 maidlink 主动连接的。要改用我们的模组，请删掉它那一节再运行；"
    "要添加另一个服务器，请用 --name",
    "{file} has a server called {name} that the daemon dials. To move that server to our mod, remove its "
    "section and run this again. To add another server, use --name",
)
CANNOT_EDIT = (
    "无法按现在的写法修改 {file}。请让每个 [节] 单独占一行。",
    "cannot add to {file} as it is written. Give each [section] a line of its own.",
)
TOO_LARGE = (
    "{file} 超过了 16 MiB，是不是弄错了文件？",
    "{file} is larger than 16 MiB; is it the right file?",
)
UNCHANGED = ("没有做任何改动。", "Nothing was changed.")
NEED_FOLDER = (
    "请给出游戏文件夹，例如：maidlink setup 游戏文件夹",
    "give the game's folder, as in: maidlink setup GAME_FOLDER",
)
NO_FOLDER = (
    "找不到文件夹 {folder}。路径里有空格时，请在两边加上英文引号。",
    "there is no folder {folder}. A path with spaces needs quotes around it.",
)
NO_MODS = (
    "{folder} 里没有 mods 文件夹，找不到车万女仆。请给出服务端文件夹、.minecraft "
    "或启动器的版本文件夹。游戏在另一台机器上时，请加上 --address 主机:端口。",
    f"{{folder}} has no mods folder, so no {_TLM}. Give the server's folder, a .minecraft, or a "
    "launcher's instance. For a game on another machine, add --address HOST:PORT.",
)
NO_TLM = (
    "{folder} 的模组里没有车万女仆（Touhou Little Maid）。请先安装 1.5.3 或更新的版本。",
    f"{_TLM} is not among the mods in {{folder}}. Install it first, version 1.5.3 or later.",
)
NO_TLM_BUT_UNREADABLE = (
    "在 {folder} 没有找到车万女仆（Touhou Little Maid），但这些文件无法读取：{files}",
    f"{_TLM} was not found in {{folder}}, but these could not be read:{{files}}",
)
DISABLED = (
    "车万女仆被禁用了：{file}。请先在启动器里启用它。",
    f"{_TLM} is disabled: {{file}}. Switch it on in the launcher first.",
)
TWO_TLMS = (
    "{folder} 里有两个车万女仆：{files}。请删掉一个。",
    f"{{folder}} has {_TLM} twice: {{files}}. Remove one.",
)
SEVERAL = (
    "有多个游戏装了车万女仆。请用其中一个文件夹再运行一次：{games}",
    f"several games have {_TLM}. Run this again with one of them:{{games}}",
)
FABRIC = (
    "{file} 是 Fabric 版，而我们的模组只支持 Forge 1.20.1 和 NeoForge 1.21.1。",
    "{file} is for Fabric, and our mod is only for Forge 1.20.1 and NeoForge 1.21.1.",
)
OTHER_MINECRAFT = (
    "{file} 用于 Minecraft {minecraft}（{loader}），而我们的模组只支持 Forge 1.20.1 和 NeoForge 1.21.1。",
    "{file} is for Minecraft {minecraft} with {loader}, and our mod is only for Forge 1.20.1 and "
    "NeoForge 1.21.1.",
)
OLD_TLM = (
    "{file} 是车万女仆 {version}。我们的模组需要 {oldest} 或更新的版本，否则游戏无法启动。请先升级。",
    f"{{file}} is {_TLM} {{version}}. Our mod needs {{oldest}} or later, and the game would not start. "
    "Upgrade it first.",
)
NO_JAR = (
    "这份 maidlink 缺少 {file}。请重新安装 maidlink。",
    "this copy of maidlink lacks {file}. Install maidlink again.",
)
CANNOT_WRITE = (
    "无法修改 {file}：{why}。如果游戏正在运行，请先关闭它。",
    "cannot change {file}: {why}. If the game is running, close it first.",
)
