# Three nodes behind an Ingress, on a Redis and a PostgreSQL that you provide. Change the image, the host name and
# the trusted proxies, and create the Secrets "lobbyd" and "lobbyd-tls" as docs/how-to/deploy.md shows.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lobbyd
data:
  # The addresses from which your ingress controller connects to the nodes.
  LOBBYD_HTTP__TRUSTED_PROXIES: 10.0.0.0/8
  # For each node. PostgreSQL's max_connections must cover one node more than `replicas`, for a rollout.
  LOBBYD_DATABASE__CONNECTIONS: "10"
  LOBBYD_HTTP__DRAIN_MS: "10000"
  LOBBYD_HTTP__DEMO: "false"
  LOBBYD_LIMITS__CONNECTIONS: "20000"
  LOBBYD_LOG__FORMAT: json
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lobbyd
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  # Slows a rollout, so that one node has closed its sockets before the next node begins to stop.
  minReadySeconds: 15
  selector:
    matchLabels: { app.kubernetes.io/name: lobbyd }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lobbyd }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # A stopping node needs time for preStop, then http.drain_ms to close its sockets, and then a few
      # seconds to answer its last requests.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: lobbyd }
      containers:
        - name: lobbyd
          image: lobbyd:0.1.0
          envFrom:
            - configMapRef: { name: lobbyd }
            - secretRef: { name: lobbyd }
          env:
            # Named here too, so that a pod whose Secret lacks it does not start without a database.
            - name: LOBBYD_DATABASE__URL
              valueFrom:
                secretKeyRef: { name: lobbyd, key: LOBBYD_DATABASE__URL }
          ports:
            - { name: http, containerPort: 8080 }
          # Do not use /readyz here. An outage of Redis would then restart every node and close every socket.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          lifecycle:
            # Gives the ingress time to stop routing to this pod before its players are told to reconnect.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lobbyd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: lobbyd }
---
apiVersion: v1
kind: Service
metadata:
  name: lobbyd
  # Only GKE reads these annotations. On GKE, also apply gke.yaml.
  annotations:
    cloud.google.com/backend-config: '{"default": "lobbyd"}'
    cloud.google.com/neg: '{"ingress": true}'
spec:
  selector: { app.kubernetes.io/name: lobbyd }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# Only /ws is public. A backend inside the cluster reaches the API at http://lobbyd/api/v1.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: lobbyd
spec:
  tls:
    - { hosts: [lobby.example.com], secretName: lobbyd-tls }
  rules:
    - host: lobby.example.com
      http:
        paths:
          - path: /ws
            pathType: Exact
            backend:
              service: { name: lobbyd, port: { name: http } }
