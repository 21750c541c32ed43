# A cluster inside this machine: a head and two nodes, each with its own network, host name and local disk.
# Source it as root in new network, mount, host name and process namespaces, which it changes and which end with it.
# shellcheck shell=bash

nodes=(node1 node2)
subnet=10.77.0

# Each node has a file system of its own at $1/local. All else is shared.
make_hosts() {
  local work=$1 number=1 node
  mount -t tmpfs tmpfs /run
  mkdir "$work/local"
  hostname head
  ip link set lo up
  ip link add switch type bridge
  ip address add "$subnet.1/24" dev switch
  ip link set switch up
  printf '127.0.0.1 localhost\n%s head\n' "$subnet.1" > "$work/hosts"
  for node in "${nodes[@]}"; do
    echo "$subnet.$((++number)) $node" >> "$work/hosts"
    ip netns add "$node"
    ip link add "to-$node" master switch up type veth peer name eth0 netns "$node"
    ip -n "$node" address add "$subnet.$number/24" dev eth0
    ip -n "$node" link set eth0 up
    ip -n "$node" link set lo up
  done
  mount --bind "$work/hosts" /etc/hosts
}

# Runs a command on a node, as the first of its processes.
boot_node() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  ip netns exec "$2" unshare --uts --mount sh -c \
    'hostname "$2" && mount -t tmpfs tmpfs "$1/local" && mount -t tmpfs tmpfs /dev/shm && shift 2 && exec "$@"' sh "$@"
}

start_slurm() {
  local work=$1 node
  export SLURM_CONF=$work/slurm.conf
  cat > "$SLURM_CONF" << END
ClusterName=forkscan
SlurmctldHost=head
SlurmUser=root
AuthInfo=cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/local/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/local/slurmd.pid
TmpFS=$work/local
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdParameters=config_overrides
NodeName=node[1-2] CPUs=16
PartitionName=all Nodes=ALL Default=YES State=UP
END
  echo CgroupPlugin=cgroup/v1 > "$work/cgroup.conf" # None is used, but slurmd wants to know the kind.
  mkdir -p /run/munge "$work/state"
  mungekey --create --keyfile /run/munge/key
  munged --force --key-file /run/munge/key --seed-file /run/munge/seed --log-file "$work/munge.log"
  slurmctld -D > "$work/slurmctld.log" 2>&1 &
  for node in "${nodes[@]}"; do boot_node "$work" "$node" slurmd -D > "$work/$node.log" 2>&1 & done
  # shellcheck disable=SC2016 # The inner shell expands this.
  timeout 60 sh -c 'until [ "$(sinfo -h -t idle -o %D 2> /dev/null)" = 2 ]; do sleep 1; done' ||
    { tail "$work"/*.log; return 1; }
}
