# The sandbox under a real kernel with cgroup version 2, which user-mode Linux boots on our files.
apt_install bubblewrap user-mode-linux
need_arbiter
need_scratch

cp "$ARBITER" "$SCRATCH/arbiter"
cp .ci/cgroup-layouts "$SCRATCH"
chmod 755 "$SCRATCH"
timeout 600 linux.uml rootfstype=hostfs ro mem=768M quiet con=null con0=fd:0,fd:1 \
    uml_dir="$SCRATCH" init="$SCRATCH/cgroup-layouts" | tee "$SCRATCH/console" || true
grep -q "All three layouts play" "$SCRATCH/console"
