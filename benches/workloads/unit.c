typedef struct {
    int object, pad, armour, health, loot[8], loot_count;
    Vec3 position, velocity;
} Chest7777;

void chest7777_start(Chest7777 *self, int object, int pad) {
    *self = (Chest7777){object, pad, 3, 7777, .velocity = {1, 0, 1}};
}

static int chest7777_worth(const Chest7777 *self) {
    int total = 0;
    for (int i = 0; i < self->loot_count; i++) total += self->loot[i] * 7777;
    return total;
}

void chest7777_damaged(const Engine *engine, Chest7777 *self, const Event *event) {
    if (event->target != self->object || event->amount <= self->armour) return;
    if ((self->health -= event->amount - self->armour) > 0) return;
    engine->play(engine, self->object, 1);
    char line[64];
    engine->print(engine, line, snprintf(line, sizeof line, "Chest 7777 drops %d gold", chest7777_worth(self)));
    self->loot_count = 0;
}

void chest7777_zone_entered(const Engine *engine, Chest7777 *self, const Event *event) {
    if (event->target != self->pad) return;
    if (self->loot_count < 8) self->loot[self->loot_count++] = self->health % 10;
    else engine->play(engine, event->other, 2);
}

void chest7777_tick(Chest7777 *self, float dt) {
    self->position = plus(self->position, times(self->velocity, dt));
    if (dot(self->position, self->position) > 7777) self->velocity = times(self->velocity, -1);
}
