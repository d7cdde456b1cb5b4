% A constraint language on 0 and 1: sum3(x, y, z) says x + y = z modulo 2.
sum3(0, 0, 0).
sum3(0, 1, 1).
sum3(1, 0, 1).
sum3(1, 1, 0).
one(1).
