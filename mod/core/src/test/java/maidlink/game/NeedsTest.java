package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NeedsTest {
    private static List<String> honey(Boolean bottle, Boolean shears) {
        Map<String, Boolean> conditions = new HashMap<>();
        conditions.put("has_bottle", bottle);
        conditions.put("has_shears", shears);
        return new Needs(Needs.HONEY, true, conditions).faults();
    }

    @Test
    void honeyNeedsEitherAndATestThatFailedIsNotTakenForMet() {
        assertEquals(List.of(), honey(true, false));
        assertEquals(List.of(), honey(null, true));
        assertEquals(List.of("unmet: has_bottle_or_shears"), honey(false, false));
        assertEquals(2, honey(null, false).size());
    }

    @Test
    void aTaskThatIsNotEnabledOrListsNothingIsNotCalledSound() {
        assertEquals(List.of("the game does not allow her this task now"), new Needs("a:b", false, Map.of()).faults());
        assertEquals(
                List.of("the game could not list the task's conditions"), new Needs(Needs.SHEAR, true, null).faults());
        assertEquals(
                "no fault found; not checked: what else the task needs",
                new Needs("a:farm", true, Map.of()).withoutFaults());
    }
}
