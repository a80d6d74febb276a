// A small program for each problem, so that there is something to run before anything has evolved.

export const STARTERS = new Map([
  [
    "pacman",
    `// Flee, chase or eat. Change a number, and run it again.
if (getDistanceToClosestNonEdibleGhost < 20) {
  getSafestDirection
} else if (getDistanceToClosestEdibleGhost < 60) {
  getDirectionTowardsClosestEdibleGhost
} else {
  getDirectionTowardsClosestPill
}`,
  ],
  [
    "ant",
    `; It looks to both sides, and otherwise walks on.
(if-food-ahead move-forward
  (prog3 turn-left
    (if-food-ahead move-forward (prog2 turn-right turn-right))
    (if-food-ahead move-forward (prog2 turn-left move-forward))))`,
  ],
  [
    "quintic",
    `; x - x^3 is close. Can you make it fit?
(- x (* x (* x x)))`,
  ],
  [
    "soccer",
    `; The nearest player goes for the ball, and the rest go home.
(SoccerPlayer
  (If<MoveVector> (BoolTerminal MateCloser)
    (MoveVectorTerminal Home)
    (MoveVectorTerminal Ball))
  (ShootGoal (Int 3)
    (Dribble (Int 4) (KickVectorTerminal KickGoal))))`,
  ],
]);
