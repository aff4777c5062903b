package maidlink.command;

import maidlink.link.Trouble;

/** The cause and the cure of each kind of trouble, in Chinese. */
final class ChineseTroubles {
    private ChineseTroubles() {}

    static String of(Trouble.Kind kind) {
        return switch (kind) {
            case CONFIG -> "config/maidlink.properties 还没填好或有错。请按下面的详情修改，模组会自动重新读取。";
            case WORLD_FOLDER -> "读写不了存档里的 maidlink 文件夹。请检查它的权限，以及磁盘是否已满。";
            case CA_FILE -> "读不了 ca_file。请把后台程序的 CA 证书复制到那里，或改正 ca_file。";
            case UNKNOWN_HOST -> "找不到这个主机。请检查 url 里的主机名。";
            case NO_ROUTE -> "网络到不了这个地址。请检查本机的网络，它可能不支持 IPv6。";
            case NO_ANSWER -> "对方没有回应。请检查地址，以及沿途的防火墙。";
            case NOT_LISTENING -> "这个端口上没有程序在监听。请启动后台程序（maidlink start），并检查它配置里的 [listen]。";
            case PROXY -> "经过 Java 的代理和直接连接都失败了。请先启动后台程序（maidlink start）；如果必须走代理，请检查该代理。";
            case TOKEN -> "后台程序拒绝了连接。令牌或服务器名与它的配置不一致，请再运行一次 maidlink setup。";
            case BAD_GATEWAY -> "反向代理连不上后台程序。请启动后台程序，并确认代理转发到它的 [listen] 地址。";
            case REVERSE_PROXY -> "反向代理拦下了连接。请让它把 WebSocket 和 Authorization 头转发到后台程序的 [listen] 地址。";
            case REDIRECT -> "这个地址被重定向了。请在 url 里填最终的地址，可能要用 wss://。";
            case WRONG_SERVICE -> "回应的不是后台程序的模组端口。请检查端口。";
            case CERTIFICATE_NAME -> "证书与主机名不符。请在 url 里填证书上的名字，或为这个名字签发证书。";
            case CERTIFICATE_DATE -> "证书不在有效期内。请续期，或校准本机的时钟。";
            case CERTIFICATE_AUTHORITY -> "证书不受信任。请重新运行 maidlink setup 并上传它写的配置，或把 ca_file 设为签发它的 CA。";
            case TLS -> "TLS 握手失败。运行 maidlink setup 之后请重启后台程序；如果它没有证书，请用 ws://。";
            case HUNG_UP -> "对方直接挂断了。如果后台程序有证书，请用 wss://；否则请检查端口和内网穿透。";
            case BROKEN -> "连接中断了。如果一直这样，请查看后台程序的日志和网络。";
            case REPLACED -> "另一个服务器用同一个名字连上了后台程序。请给每个服务器各起一个名字。";
            case PROTOCOL -> "模组和后台程序的协议对不上。请使用同一版本。";
            case BUG -> "模组自身出错了，请向我们报告。";
        };
    }
}
