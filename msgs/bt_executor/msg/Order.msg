# A goal of ~/execute_tree that has not ended.

string RUNNING="running"          # it is its turn, though a guard or a pause may hold it
string WAITING="waiting"          # it has not begun
string INTERRUPTED="interrupted"  # it will go on from its place

string id      # the goal's, as a UUID
string tree
int32 priority
string state
