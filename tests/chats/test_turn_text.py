"""Which maids a turn shows first, and how much room they take."""

from bridge.chat.mentions import named_in
from bridge.chat.turn_text import Block, within_budget
from bridge.maids.roster import RosterLine


def test_a_piece_that_many_names_share_names_nobody():
    foxes = ["红色酒狐", "蓝色酒狐", "小小酒狐"]
    assert named_in("酒狐在哪", foxes) == dict.fromkeys(foxes, 1)
    assert named_in("酒狐在哪", [*foxes, "大正酒狐"]) == {}
    assert named_in("我的女仆在哪 where is my maid", ["大正女仆酒狐", "Maid Marian"]) == {}
    names = ["红色女仆", "蓝色女仆", "小小女仆"]
    assert named_in("酒狐和小小女仆在哪", [*names, "酒狐女仆"]) == {"酒狐女仆": 1, "小小女仆": 0}


def test_maids_who_get_only_a_line_count_against_the_budget():
    def full(number):
        return Block("context", "Ann", "x" * 100) if number == 0 else None

    def brief(number):
        return RosterLine(f"- Maid {number}: " + "y" * 50, "")

    counts = set()
    for budget in range(250, 900):
        blocks, shown = within_budget(range(10), full, brief, budget)
        assert sum(block.cost for block in blocks) <= budget
        counts.add(len(shown))
    assert min(counts) == 1 and max(counts) == 10
