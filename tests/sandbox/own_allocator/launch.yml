---
# A launch file for a rack of servers. The folder rack_folder, on the host rack_host, has a folder for each server:
#
#   servers/<name>/owner   the uid of the claim that has the server; absent while the server is free
#   servers/<name>/power   "on" or "off"; it stands in for the server's power switch
#
# This file can run twice for one claim, even at the same time. So it first looks for a server that already carries the
# uid, and it holds a lock from that look until the server is on.
- name: Reserve a server and switch it on
  ansible.builtin.shell:
    chdir: "{{ rack_folder }}/servers"
    cmd: |
      set -eu
      exec 9>../lock
      flock -w 300 9

      chosen=""
      for server in *; do
        if grep -qsxF "$CLAIM_UID" "$server/owner"; then
          chosen=$server
          break
        elif [ -z "$chosen" ] && [ -d "$server" ] && [ ! -s "$server/owner" ]; then
          chosen=$server
        fi
      done
      if [ -z "$chosen" ]; then
        exit 0
      fi

      # The uid is recorded first, so that the terminate file finds the server even if the rest fails.
      if [ ! -s "$chosen/owner" ]; then
        echo "$CLAIM_UID" > "$chosen/owner"
      fi
      # Put your own command here, such as ipmitool or a Redfish call. It must do no harm to a server that is already on.
      echo on > "$chosen/power"
      echo "$chosen"
  # Values from the cluster go through the environment, so that the shell never reads them as code.
  environment:
    CLAIM_UID: "{{ machine.uid }}"
  delegate_to: "{{ rack_host | default('localhost') }}"
  # Ansible cannot rescue an unreachable host, and would end the whole pass. The next task fails this machine alone.
  ignore_unreachable: true
  register: rack_reservation
  changed_when: rack_reservation.stdout | default('') | length > 0

- name: Fail if the rack could not be reached
  ansible.builtin.fail:
    msg: "The rack could not be reached: {{ rack_reservation.msg }}"
  when: rack_reservation is unreachable

- name: Fail if the rack is full
  ansible.builtin.fail:
    msg: The rack has no free server
  when: rack_reservation.stdout | length == 0

# The server's kubelet must join with exactly this provider ID.
- name: Name the machine
  ansible.builtin.set_fact:
    machine_provider_id: "rack://{{ rack_reservation.stdout }}"
