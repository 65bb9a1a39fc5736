---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: karpenter-reconciler
  namespace: karpenter-reconciler
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      activeDeadlineSeconds: 600
      # The next pass is the retry.
      backoffLimit: 0
      template:
        metadata:
          labels:
            app.kubernetes.io/name: karpenter-reconciler
        spec:
          serviceAccountName: karpenter-reconciler
          restartPolicy: Never
          enableServiceLinks: false
          # Each pod that lands on one of Karpenter's nodes restarts that node's consolidateAfter timer.
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  preference:
                    matchExpressions:
                      - {key: karpenter.sh/nodepool, operator: DoesNotExist}
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: reconcile
              # Name your own build of deploy/execution-environment in an overlay. As it is, this pulls nothing.
              image: registry.invalid/karpenter-reconciler:2.0.0
              command:
                - ansible-playbook
                - nodeops.karpenter.reconcile
                - --extra-vars
                - "@/etc/karpenter-reconciler/vars.yml"
              workingDir: /tmp
              env:
                - {name: HOME, value: /tmp}
                - {name: USER, value: reconciler}
                - {name: ANSIBLE_REMOTE_TMP, value: /tmp/.ansible/tmp}
                - {name: ANSIBLE_LOCALHOST_WARNING, value: "false"}
                - {name: ANSIBLE_INVENTORY_UNPARSED_WARNING, value: "false"}
                - {name: ANSIBLE_DISPLAY_SKIPPED_HOSTS, value: "false"}
              resources:
                requests: {cpu: 250m, memory: 384Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: variables, mountPath: /etc/karpenter-reconciler, readOnly: true}
                - {name: scratch, mountPath: /tmp}
          volumes:
            - name: variables
              configMap:
                name: karpenter-reconciler
            - name: scratch
              emptyDir:
                sizeLimit: 128Mi
