% One explanation: Alice's friends.
pos(f('Bob')).
pos(f('Carol')).
neg(f('Emma')).
