"""What stands between a build's processes and the machine. `seam` is all that other packages need to run one."""
