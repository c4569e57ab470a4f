// With library/context_actions.
// Scores, categories, ranges, areas and cooldowns.

fn place(spot: object, x: float, category: name, priority: float = 0, range: float = 5) {
  context_put(spot, vec3(x, 0, 0))
  spawn ContextSpot(category, range, priority, cooldown: 2) on spot
}

script Main {
  on ContextLeft(spot, outcome) { print("{outcome} {spot}") }

  on Start {
    place(@near, 2, "food")
    place(@twin, -2, "food")
    place(@feast, 11, "food", priority: 1)
    place(@crumb, -13, "food", priority: 1)
    place(@bell, 40, "noise", priority: 9, range: 50)
    context_put(@camp, vec3(-12, 0, 0))
    wait frames(1)
    print("in passing: {context_best(self, "food", within: 0)}")
    print("on purpose: {context_best(self, "food")}")
    print("close by: {context_best(self, "food", within: 10)}")
    print("any in passing: {context_best(self, within: 0)}")
    print("any on purpose: {context_best(self)}")
    print("in the camp: {context_best(self, area: ContextArea(@camp, 2))}")
    print("in a tiny camp: {context_best(self, area: ContextArea(@camp, 0.5))}")
    let found = wait context_seek("water")
    print("water: {found} in frame {frame()}")

    wait context_pass_by("food")
    print("cooling: {context_best(self, "food", within: 5)}, for another: {context_best(@other, "food", within: 5)}")
    wait seconds(2)
    print("cooled: {context_best(self, "food", within: 5)}")

    // The area moves off one spot and on to another.
    together {
      track { wait context_seek("food", area: ContextArea(@camp, 2)) }
      track {
        wait until context_phase_of(self) == ContextPhase.Idle
        context_put(@camp, vec3(10, 0, 0))
      }
    }
  }
}
//> in passing: near
//> on purpose: feast
//> close by: near
//> any in passing: bell
//> any on purpose: feast
//> in the camp: crumb
//> in a tiny camp: none
//> water: false in frame 2
//> cooling: twin, for another: near
//> Done near
//> cooled: near
//> Lost crumb
//> Done feast
