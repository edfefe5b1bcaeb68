# What job.yaml and cronjob.yaml need. Every key becomes a variable of their pods.
apiVersion: v1
kind: ConfigMap
metadata:
  name: taskdump-batch
data:
  DUMPS: s3://my-dumps/prod
  RESULTS: s3://my-reports/prod/results
  REPORTS: s3://my-reports/prod
  PATTERN: "" # such as {time}/{service}/{instance}.*
  AWS_REGION: us-east-1
  # AWS_ENDPOINT_URL: https://s3.example.com
---
# Give this account a role that can reach the buckets, or make a Secret named taskdump-batch that
# has AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: taskdump-batch
  # annotations:
  #   eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/taskdump-batch
automountServiceAccountToken: false
