% One explanation: the two have a common friend who is not Carol.
pos(f('Alice', 'Emma')).
pos(f('Bob', 'Dan')).
pos(f('Carol', 'Emma')).
neg(f('Alice', 'Dan')).
neg(f('Bob', 'Emma')).
