"""Some models of the game's default pack, which name every maid who has no name tag."""

from attrs import frozen


@frozen
class Model:
    id: str
    names: tuple[str, ...]  # In zh_cn, zh_tw, ja_jp and en_us. The simulated players read the first.

    @property
    def key(self) -> str:
        """All that a dedicated server knows of the name, since only clients translate."""
        return f"model.{self.id.replace(':', '.')}.name"


def _touhou(path: str, *names: str) -> Model:
    return Model(f"touhou_little_maid:{path}", names)


WINE_FOX = Model(
    "geckolib:winefox", ("大正女仆酒狐", "メイド・ワイン・フォックス（大正）", "Taishō Maid Wine Fox")
)
MODELS = {
    model.names[0]: model
    for model in (
        _touhou("hakurei_reimu", "博丽灵梦", "博麗靈夢", "博麗 霊夢", "Reimu Hakurei"),
        _touhou("izayoi_sakuya", "十六夜咲夜", "十六夜咲夜", "十六夜 咲夜", "Sakuya Izayoi"),
        _touhou("cirno", "琪露诺", "琪露諾", "チルノ", "Cirno"),
        _touhou("kirisame_marisa", "雾雨魔理沙", "霧雨魔理沙", "霧雨 魔理沙", "Marisa Kirisame"),
        _touhou("konpaku_youmu", "魂魄妖梦", "魂魄妖夢", "魂魄 妖夢", "Youmu Konpaku"),
        _touhou("kochiya_sanae", "东风谷早苗", "東風谷早苗", "東風谷 早苗", "Sanae Kochiya"),
        _touhou("hong_meiling", "红美铃", "紅美鈴", "紅 美鈴", "Hong Meiling"),
        _touhou("rumia", "露米娅", "露米婭", "ルーミア", "Rumia"),
        WINE_FOX,
    )
}
